package io.gpuinventory.e2e;

import io.gpuinventory.testing.DiskHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Changes of the large AMD host that alter its labels. */
enum HostChange {
    DEVICE_NODE,
    DRIVER,
    PARTITION_MODE,
    LOG_LINE;

    private static final String KFD = "/sys/class/kfd";

    /** A GPU that fails again waits twice as long to recover, so each round of the log takes another of the eight. */
    int rounds() {
        return this == LOG_LINE ? 8 : 10;
    }

    /** An even step makes the change, and an odd one undoes it. */
    void toggle(DiskHost host, int step) throws IOException {
        boolean make = step % 2 == 0;
        switch (this) {
            case DEVICE_NODE -> host.mode("/dev/dri/renderD191", make ? 0660 : 0666);
            case DRIVER -> hide(host, KFD, make);
            case PARTITION_MODE -> {
                host.file("/sys/bus/pci/devices/0000:08:00.0/current_compute_partition", make ? "SPX\n" : "CPX\n");
                for (int node = 58; node <= 64; node++) {
                    hide(host, KFD + "/kfd/topology/nodes/" + node, make);
                }
            }
            case LOG_LINE ->
                Files.writeString(
                        host.at("/dev/kmsg"),
                        "3,%d,%d,-;amdgpu 0000:0%d:00.0: GPU reset(%d) %s\n"
                                .formatted(step + 1, step + 1, step / 2 + 1, step, make ? "failed" : "succeeded!"),
                        StandardOpenOption.APPEND);
        }
    }

    private static void hide(DiskHost host, String path, boolean hide) throws IOException {
        Path away = host.at("/hidden-" + host.at(path).getFileName());
        Files.move(hide ? host.at(path) : away, hide ? away : host.at(path));
    }
}
