package io.gpuinventory.e2e;

import java.nio.file.Path;
import java.util.List;

/** A build that a benchmark measures: this one, and the unpacked archive that -Dbaseline names. */
enum Build {
    CURRENT,
    BASELINE;

    static List<Build> all() {
        return System.getProperty("baseline") == null ? List.of(CURRENT) : List.of(values());
    }

    ProcessBuilder command(Object... arguments) {
        return Product.commandAt(this == CURRENT ? Product.HOME : Path.of(System.getProperty("baseline")), arguments);
    }

    String nodeName(String host) {
        return this == CURRENT ? host : host + "-baseline";
    }
}
