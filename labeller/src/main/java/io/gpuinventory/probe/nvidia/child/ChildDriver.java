package io.gpuinventory.probe.nvidia.child;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.probe.LibraryFolders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Asks the real driver, in a child process with a deadline. At most one child exists at a time. */
public final class ChildDriver implements NvidiaDriver {
    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH";
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(2);
    /** The first would hide GPUs; the others are meant for the parent's JVM. */
    private static final List<String> NOT_INHERITED =
            List.of("CUDA_VISIBLE_DEVICES", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    public interface Starter {
        Process start(ProcessBuilder command) throws IOException;
    }

    private final Path hostRoot;
    private final Duration deadline;
    private final Starter starter;
    private @Nullable Process child;

    public ChildDriver(Path hostRoot, Duration deadline, Starter starter) {
        this.hostRoot = hostRoot.toAbsolutePath();
        this.deadline = deadline;
        this.starter = starter;
    }

    @Override
    public DriverReplies ask(Request request) {
        if (child != null && child.isAlive()) {
            return new DriverReplies(
                    Map.of(), "is still stuck in the kernel from an earlier probe, and cannot be killed");
        }
        Path folder = null;
        try {
            folder = Files.createTempDirectory("gpu-inventory-");
            Path log = Files.createFile(folder.resolve("replies"));
            String ending = run(command(request, folder, log));
            return CallLog.read(Files.readString(log), ending);
        } catch (IOException e) {
            return new DriverReplies(Map.of(), "could not be run, which needs a writable temporary folder: " + e);
        } finally {
            if (folder != null) {
                delete(folder);
            }
        }
    }

    /** Says how the child ended. */
    private String run(ProcessBuilder command) throws IOException {
        Process process = starter.start(command);
        child = process;
        try {
            if (process.waitFor(deadline.toMillis(), TimeUnit.MILLISECONDS)) {
                return "crashed";
            }
            kill(process);
            return "hung, and was stopped after " + deadline.toMillis() / 1000.0 + " s,";
        } catch (InterruptedException e) {
            kill(process);
            Thread.currentThread().interrupt();
            return "was stopped";
        } finally {
            process.getOutputStream().close();
        }
    }

    private static void kill(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly()
                .onExit()
                .completeOnTimeout(process, TIME_TO_DIE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private ProcessBuilder command(Request request, Path folder, Path log) throws IOException {
        List<String> command = new ArrayList<>(ChildCommand.start(folder));
        command.add(log.toString());
        command.add(onDisk(request.controlDevice(), "/dev/nvidiactl"));
        command.add(onDisk(request.nvml(), "libnvidia-ml.so.1"));
        if (request.withCuda()) {
            command.add(onDisk(request.cuda(), "libcuda.so.1"));
        }
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        NOT_INHERITED.forEach(builder.environment()::remove);
        builder.environment().put("CUDA_FORCE_PRELOAD_LIBRARIES", "0");
        if (!request.libraryFolders().isEmpty()) {
            builder.environment().put(LIBRARY_PATH, libraryPath(request));
        }
        return builder;
    }

    /** Our own folders come first: the host's C library would not work with our loader. */
    private String libraryPath(Request request) throws IOException {
        return Stream.of(
                        Stream.of(ChildCommand.ownLibraries()),
                        Stream.ofNullable(System.getenv(LIBRARY_PATH)).filter(inherited -> !inherited.isEmpty()),
                        LibraryFolders.DISTRIBUTION.stream(),
                        request.libraryFolders().stream()
                                .map(folder -> Path.of(hostRoot + folder).toString())
                                .filter(folder -> folder.matches("[^:;$]*")))
                .flatMap(folders -> folders)
                .collect(joining(":"));
    }

    private String onDisk(@Nullable String hostPath, String otherwise) {
        return hostPath == null ? otherwise : Path.of(hostRoot + hostPath).toString();
    }

    private static void delete(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException | UncheckedIOException e) {
            // Not in a field: starting the logging would be a tenth of probe's time.
            LoggerFactory.getLogger(ChildDriver.class).warn("cannot remove {}: {}", folder, e.toString());
        }
    }
}
