package io.gpuinventory.probe.nvidia.child;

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
        try (var log = new CallLog(Path.of(args[0]))) {
            log.record("open/nvidiactl", () -> open(Path.of(args[1])));
            BoundLibrary.load(log, "nvml", args[2]).ifPresent(nvml -> new NvmlCalls(nvml).askAll());
            if (args.length > 3) {
                BoundLibrary.load(log, "cuda", args[3]).ifPresent(cuda -> new CudaCalls(cuda).askAll());
            }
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
