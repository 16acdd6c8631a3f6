package io.gpuinventory.probe.nvidia.child;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.host.DriverReplies;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The short-lived process that calls into the driver, so that a hang or a crash there costs only this process.
 * Arguments: the log to write, the control device, NVML, and libcuda if it is to be asked.
 */
public final class ChildMain {
    private ChildMain() {}

    public static void main(String[] args) throws IOException {
        endWithParent();
        // Without this JNA runs ldconfig, to search folders that we never ask it to.
        System.setProperty("jna.platform.library.path", "");
        try (var log = new CallLog(Path.of(args[0]))) {
            log.record("open/nvidiactl", () -> open(Path.of(args[1])));
            if (log.record("dlopen/jna", BoundLibrary::start).code() == 0) {
                BoundLibrary.load(log, "nvml", args[2])
                        .ifPresent(nvml -> new NvmlCalls(nvml, args.length > 3).askAll());
                if (args.length > 3) {
                    BoundLibrary.load(log, "cuda", args[3]).ifPresent(cuda -> new CudaCalls(cuda).askAll());
                }
            }
            recordAccess(log, Path.of(args[1]).resolveSibling("."));
        }
        Runtime.getRuntime().halt(0);
    }

    /** NVML answers "unknown error" when the device cgroup denies, so only trying tells. The code is an errno. */
    private static DriverReplies.Reply open(Path device) {
        try {
            Files.newByteChannel(device, StandardOpenOption.READ, StandardOpenOption.WRITE)
                    .close();
            return new DriverReplies.Reply(0, "");
        } catch (IOException e) {
            boolean denied = e instanceof AccessDeniedException
                    || String.valueOf(e.getMessage()).contains("not permitted");
            return new DriverReplies.Reply(denied ? 13 : 2, "");
        }
    }

    /** NVML leaves out a GPU whose device we may not use. Opening one would start the GPU, so this only asks. */
    private static void recordAccess(CallLog log, Path devices) {
        for (String name : requireNonNullElse(devices.toFile().list(), new String[0])) {
            if (name.matches("nvidia[0-9]{1,3}")) {
                log.record(
                        "access/".concat(name),
                        () -> new DriverReplies.Reply(Files.isWritable(devices.resolve(name)) ? 0 : 13, ""));
            }
        }
    }

    /** The parent never writes to our input, and the kernel closes it however the parent ends. */
    private static void endWithParent() {
        var watchdog = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                // The pipe is gone, which means the same.
            }
            Runtime.getRuntime().halt(1);
        });
        watchdog.setDaemon(true);
        watchdog.start();
    }
}
