package io.gpuinventory.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelLines;
import io.gpuinventory.api.labels.PeerKeys;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.terminal.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Hands the labels to Node Feature Discovery, as a file for its local source. */
public final class FeatureFile implements LabelSink {
    private final Path file;

    public FeatureFile(Path file) {
        this.file = file.toAbsolutePath();
        Path folder = this.file.getParent();
        if (folder == null
                || !Files.isDirectory(folder)
                || !Files.isWritable(folder)
                || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw new CommandFailure(
                    "--nfd-feature-file must name a file in a folder that exists and can be written, and " + file
                            + " does not");
        }
    }

    @Override
    public boolean publish(Mirror.Seen<OwnNode> node, Map<String, String> own, Map<Vendor, Map<String, String>> peers) {
        try {
            List<String> before = Files.exists(file)
                    ? new String(Files.readAllBytes(file), UTF_8).lines().toList()
                    : List.of();
            List<String> lines = Stream.concat(
                            LabelLines.of(own, peers.values()).stream(),
                            before.stream()
                                    .filter(line -> PeerKeys.vendorOf(line.split("=", 2)[0])
                                            .filter(vendor -> !peers.containsKey(vendor))
                                            .isPresent()))
                    .sorted()
                    .toList();
            if (!lines.equals(before)) {
                // NFD passes over hidden files, so it never reads half of one.
                Files.move(
                        Files.write(file.resolveSibling("." + file.getFileName()), lines),
                        file,
                        StandardCopyOption.ATOMIC_MOVE);
            }
            return true;
        } catch (IOException e) {
            throw new CommandFailure("cannot write " + file + ": " + e, e);
        }
    }
}
