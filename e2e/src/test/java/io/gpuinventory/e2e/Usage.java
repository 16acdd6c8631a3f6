package io.gpuinventory.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a process has used, from /proc. */
record Usage(long pid) {
    private static final int TICKS_PER_SECOND = 100;
    private static final int OWN_USER_TIME = 11;
    private static final int CHILDRENS_USER_TIME = 13;

    /** MB are 10^6 bytes. */
    double residentMb() throws IOException {
        return status("VmRSS") * 1024 / 1e6;
    }

    /** The part of it that the kernel cannot drop and read again. */
    double privateMb() throws IOException {
        return status("RssAnon") * 1024 / 1e6;
    }

    double peakResidentMb() throws IOException {
        return status("VmHWM") * 1024 / 1e6;
    }

    long threads() throws IOException {
        return status("Threads");
    }

    long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            return open.count();
        }
    }

    /** With that of the children that have ended. */
    double cpuSeconds() throws IOException {
        return secondsFrom(OWN_USER_TIME);
    }

    double childrensCpuSeconds() throws IOException {
        return secondsFrom(CHILDRENS_USER_TIME);
    }

    private double secondsFrom(int firstField) throws IOException {
        String[] fields = Files.readString(Path.of("/proc/" + pid + "/stat"))
                .replaceFirst("^.*\\) ", "")
                .split(" ");
        return IntStream.rangeClosed(firstField, CHILDRENS_USER_TIME + 1)
                        .mapToDouble(field -> Long.parseLong(fields[field]))
                        .sum()
                / TICKS_PER_SECOND;
    }

    private long status(String key) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
                .filter(line -> line.startsWith(key + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
