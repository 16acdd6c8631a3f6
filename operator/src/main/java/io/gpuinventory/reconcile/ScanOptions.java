package io.gpuinventory.reconcile;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The operator's flags for reading images. The chart sets them. */
final class ScanOptions {
    @Option(
            names = "--image-registries",
            paramLabel = "LIST",
            description = "The registries whose images may be read; http:// before one without TLS. Default: none.")
    private String registries = "";

    @Option(
            names = "--scan-pod",
            paramLabel = "JSON",
            description = "The template of a scan Job's pod, whose first container runs inspect.")
    private @Nullable String pod;

    @Option(
            names = "--scans-at-once",
            paramLabel = "N",
            description = "How many scan Jobs may run at a time. Default: 2.")
    private int atOnce = 2;

    @Option(
            names = "--discover-images",
            description = "Read the image of every GPU pod, and steer the pods that admission holds.")
    private boolean discover;

    @Option(
            names = "--images-hold-for",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long a held pod may wait for its image to be read. Default: 10m.")
    private Duration holdFor = ScanPolicy.USUAL_HOLD;

    ScanPolicy policy() {
        var hosts = new HashMap<String, Boolean>();
        for (String entry : PlainText.entries(registries)) {
            String host = Reference.host(entry)
                    .filter(any -> !entry.matches("(?i)(https?://)?+[^/]*/.+"))
                    .orElseThrow(() -> CommandFailure.usage(
                            "--image-registries takes hosts without a path, such as registry.example:5000, not '"
                                    + PlainText.line(entry, 60) + "'"));
            hosts.put(host, entry.toLowerCase(Locale.ROOT).startsWith("http://"));
        }
        if (atOnce < 1 || (pod == null && !hosts.isEmpty())) {
            throw CommandFailure.usage("--image-registries needs --scan-pod, and --scans-at-once must be 1 or more");
        }
        return new ScanPolicy(
                hosts, pod == null ? null : PodTemplates.parse("--scan-pod", pod), atOnce, discover, holdFor);
    }
}
