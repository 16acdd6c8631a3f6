package io.gpuinventory.terminal;

/** How a long-running command ends. */
public final class Shutdown {
    private static volatile int exitCode;

    private Shutdown() {}

    /** Runs the clean-up on SIGTERM too, and then exits 0: being asked to stop is no failure. */
    public static void onSignal(Runnable cleanUp) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            cleanUp.run();
            Runtime.getRuntime().halt(exitCode);
        }));
    }

    public static void exit(int code) {
        exitCode = code;
        System.exit(code);
    }
}
