package io.gpuinventory.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.host.Machine;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.nvidia.child.ChildDriver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;

/** A host root on disk. */
public record DiskHost(Path root) {

    /** Device files become plain files with the same mode, owned by whoever runs the test. */
    public DiskHost with(Sketch sketch) {
        sketch.files().infos().forEach((path, info) -> {
            if (!info.directory()) {
                file(path, sketch.files().texts().getOrDefault(path, "")).mode(path, info.mode());
            }
        });
        return this;
    }

    public Path at(String path) {
        return Path.of(root + path);
    }

    public DiskHost file(String path, String text) {
        return file(path, text.getBytes(UTF_8));
    }

    /** All at once, as sysfs would. */
    public DiskHost file(String path, byte[] bytes) {
        return change(
                path,
                file -> Files.move(Files.write(root.resolve(".next"), bytes), file, StandardCopyOption.ATOMIC_MOVE));
    }

    public DiskHost link(String path, String target) {
        return change(path, file -> {
            Files.deleteIfExists(file);
            Files.createSymbolicLink(file, Path.of(target));
        });
    }

    public DiskHost mode(String path, int mode) {
        return change(path, file -> Files.setAttribute(file, "unix:mode", mode));
    }

    public DiskHost fifo(String path) {
        without(path);
        return change(path, file -> Shell.run("mkfifo", file).succeeded());
    }

    public DiskHost without(String path) {
        Shell.run("rm", "-rf", at(path)).succeeded();
        return this;
    }

    public long gid() {
        return new RootedFiles(root).info("/").orElseThrow().gid();
    }

    public Machine machine() {
        return machine(Map.of(), Duration.ofSeconds(60));
    }

    public Machine machine(Map<String, String> environment, Duration deadline) {
        return new Machine(() -> new RootedFiles(root), environment, new ChildDriver(root, deadline, command -> {
            // A real driver on this machine's own path must not answer for the host.
            command.environment()
                    .computeIfPresent(
                            "LD_LIBRARY_PATH",
                            (name, path) -> path.replace(System.getenv().getOrDefault(name, ""), ""));
            return command.start();
        }));
    }

    private interface Change {
        void to(Path file) throws IOException;
    }

    private DiskHost change(String path, Change change) {
        try {
            Files.createDirectories(at(path).getParent());
            change.to(at(path));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
