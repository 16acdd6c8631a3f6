package io.gpuinventory.time;

/** Makes threads that never keep the process alive, since any of them may be stuck in the kernel. */
public final class Threads {
    private Threads() {}

    public static Thread daemon(String name, Runnable task) {
        var thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
