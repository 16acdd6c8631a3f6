package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Durations;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The operator's flags for repair. The chart sets them. */
final class RepairOptions {
    private static final Pattern MAX_OUT = Pattern.compile("([0-9]{1,6}) *(%?)");
    private static final Pattern CONDITION = Pattern.compile("([A-Za-z][\\w./-]{0,99}) *= *((?i)true|false)");

    /** The kubelet's and our own, which a second writer would fight over. */
    private static final Pattern TAKEN_CONDITIONS = Pattern.compile(
            "(?i)Ready|(Memory|Disk|PID)Pressure|NetworkUnavailable|Gpu(Usable|Fault|RebootRequired|ReplaceRequired)");

    @Option(
            names = "--repair",
            paramLabel = "MODE",
            description =
                    "off (default), dry-run or on: cordon, drain, reboot, check and return nodes whose GPU has failed.")
    private String mode = "off";

    @Option(
            names = "--repair-at-once",
            paramLabel = "N",
            description = "How many nodes may be draining, rebooting or being checked. Default: 1.")
    private int atOnce = RepairPolicy.OFF.atOnce();

    @Option(
            names = "--repair-max-out",
            paramLabel = "N[%]",
            description = "How many nodes may be kept cordoned: a number, or a share of the GPU nodes. Default: 10%%.")
    private @Nullable String maxOut;

    @Option(
            names = "--repair-selector",
            paramLabel = "SELECTOR",
            description = "Repair only the nodes with these labels, as for kubectl -l. Default: all.")
    private String selector = "";

    @Option(
            names = "--repair-finish-within",
            paramLabel = "TIME",
            converter = Durations.OrZero.class,
            description = "How long a drain waits for GPU pods that end by themselves. Default: 1h.")
    private Duration finishWithin = RepairPolicy.OFF.finishWithin();

    @Option(
            names = "--repair-settle",
            paramLabel = "TIME",
            converter = Durations.OrZero.class,
            description = "How long a node must stay free of faults before it returns. Default: 5m.")
    private Duration settle = RepairPolicy.OFF.settle();

    @Option(
            names = "--repair-condition",
            paramLabel = "TYPE=STATUS",
            description = "One more Node condition to set while a reboot or a new card is required.")
    private String condition = "";

    @Option(
            names = "--repair-reboot",
            paramLabel = "HOW",
            description = "none (default), kured or systemd. The last two need --repair-reboot-pod.")
    private String reboot = "none";

    @Option(names = "--repair-reboot-pod", paramLabel = "JSON", description = "The template of a reboot Job's pod.")
    private @Nullable String rebootPod;

    @Option(
            names = "--repair-check-nvidia",
            paramLabel = "JSON",
            description = "The template of a pod that tests a repaired node's NVIDIA GPUs.")
    private @Nullable String nvidiaCheck;

    @Option(names = "--repair-check-amd", paramLabel = "JSON", description = "The same for AMD GPUs.")
    private @Nullable String amdCheck;

    RepairPolicy policy() {
        if (atOnce < 1) {
            throw CommandFailure.usage("--repair-at-once must be 1 or more");
        }
        var checks = new EnumMap<Vendor, PodTemplateSpec>(Vendor.class);
        Optional.ofNullable(nvidiaCheck)
                .ifPresent(json -> checks.put(Vendor.NVIDIA, PodTemplates.parse("--repair-check-nvidia", json)));
        Optional.ofNullable(amdCheck)
                .ifPresent(json -> checks.put(Vendor.AMD, PodTemplates.parse("--repair-check-amd", json)));
        return new RepairPolicy(
                mode(),
                atOnce,
                maxOut == null ? RepairPolicy.OFF.maxOut() : maxOut(maxOut),
                selector.strip(),
                finishWithin,
                settle,
                condition(),
                rebootPod(),
                checks);
    }

    /** Only the API server parses a selector. Without this, a typing error would show as Nodes that cannot be watched. */
    static void requireValidSelector(KubernetesClient client, RepairPolicy policy) {
        if (policy.mode() == RepairPolicy.RepairMode.OFF || policy.selector().isEmpty()) {
            return;
        }
        try {
            ResourceReader.WHOLE.all(
                    client, ResourceQuery.named(Node.class, "any").selecting(policy.selector()));
        } catch (KubernetesClientException e) {
            throw e.getCode() == HttpURLConnection.HTTP_BAD_REQUEST
                    ? CommandFailure.usage("--repair-selector is no label selector: " + ApiErrors.describe(e))
                    : e;
        }
    }

    /** YAML reads a bare on or off as true or false. */
    private RepairPolicy.RepairMode mode() {
        return switch (word(mode)) {
            case "off", "false" -> RepairPolicy.RepairMode.OFF;
            case "dry-run", "dryrun" -> RepairPolicy.RepairMode.DRY_RUN;
            case "on", "true" -> RepairPolicy.RepairMode.ON;
            default -> throw refusal("--repair takes off, dry-run or on", mode);
        };
    }

    private static RepairPolicy.MaxOut maxOut(String text) {
        Matcher parts = MAX_OUT.matcher(text.strip());
        return Optional.of(parts)
                .filter(Matcher::matches)
                .map(found -> new RepairPolicy.MaxOut(
                        Integer.parseInt(found.group(1)), !found.group(2).isEmpty()))
                .filter(limit -> !limit.percent() || limit.amount() <= 100)
                .orElseThrow(() -> refusal("--repair-max-out takes a number such as 3, or a share such as 10%", text));
    }

    private RepairPolicy.@Nullable SiteCondition condition() {
        if (condition.isBlank()) {
            return null;
        }
        Matcher parts = CONDITION.matcher(condition.strip());
        if (!parts.matches() || TAKEN_CONDITIONS.matcher(parts.group(1)).matches()) {
            throw refusal(
                    "--repair-condition takes a type that neither the kubelet nor gpu-inventory writes, and True or False, such as AcceleratedHardwareReady=False",
                    condition);
        }
        return new RepairPolicy.SiteCondition(parts.group(1), Boolean.parseBoolean(parts.group(2)));
    }

    private @Nullable PodTemplateSpec rebootPod() {
        if (!word(reboot).matches("none|kured|systemd")) {
            throw refusal("--repair-reboot takes none, kured or systemd", reboot);
        }
        if (word(reboot).equals("none") != (rebootPod == null)) {
            throw CommandFailure.usage(
                    "--repair-reboot=kured or systemd and --repair-reboot-pod need each other. The chart's repair.reboot sets both");
        }
        return rebootPod == null ? null : PodTemplates.parse("--repair-reboot-pod", rebootPod);
    }

    private static String word(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    private static CommandFailure refusal(String rule, String given) {
        return CommandFailure.usage(rule + ", not '" + PlainText.line(given, 60) + "'");
    }
}
