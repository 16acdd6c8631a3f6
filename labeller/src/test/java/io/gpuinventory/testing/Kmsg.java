package io.gpuinventory.testing;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.plan.Sketch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;

/** Records as /dev/kmsg gives them, numbered in turn. */
public final class Kmsg {
    public static final String XID = "NVRM: Xid (PCI:0000:01:00): ";
    public static final String AMD = "amdgpu 0000:01:00.0: amdgpu: ";

    private long sequence = 100;

    public String records(String... texts) {
        return Stream.of(texts)
                .map(text -> "4," + ++sequence + "," + sequence * 1000 + ",-;" + text + "\n")
                .collect(joining());
    }

    public static Sketch logging(Sketch sketch, String... texts) {
        return sketch.file("/dev/kmsg", new Kmsg().records(texts));
    }

    public void append(DiskHost host, String... texts) throws IOException {
        Files.writeString(host.at("/dev/kmsg"), records(texts), StandardOpenOption.APPEND);
    }
}
