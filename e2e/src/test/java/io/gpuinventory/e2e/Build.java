package io.gpuinventory.e2e;

import java.nio.file.Path;
import java.util.List;

/**
 * A build that a benchmark measures: this one, and the unpacked archive that -Dbaseline names. The native binary's
 * baseline is the launcher of the same commit.
 */
enum Build {
    CURRENT,
    BASELINE;

    static List<Build> all() {
        return System.getProperty("baseline") == null && !Product.NATIVE ? List.of(CURRENT) : List.of(values());
    }

    ProcessBuilder command(Object... arguments) {
        return this == CURRENT
                ? Product.command(arguments)
                : Product.commandAt(Path.of(System.getProperty("baseline", Product.HOME.toString())), arguments);
    }

    String nodeName(String host) {
        return this == CURRENT ? host : host + "-baseline";
    }
}
