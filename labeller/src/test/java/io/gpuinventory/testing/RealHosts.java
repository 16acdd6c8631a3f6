package io.gpuinventory.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Captures of real machines. They are other people's data, so they lie outside the repository. */
public record RealHosts(Path root) {
    private static final Path CAPTURES = Path.of(System.getProperty("hosts", "../../shared/hosts"));

    /** None of the captures has /dev. */
    public DiskHost amd(String name) {
        DiskHost host = unpack(name).file("/dev/kfd", "").mode("/dev/kfd", 0666);
        IntStream.range(128, 192)
                .mapToObj(minor -> "/dev/dri/renderD" + minor)
                .forEach(path -> host.file(path, "").mode(path, 0666));
        return host;
    }

    public DiskHost unpack(String name) {
        if (!Files.isDirectory(CAPTURES)) {
            Needs.skip("the captures of real machines, in -Dhosts=" + CAPTURES);
        }
        Shell.run("tar", "-xzf", CAPTURES.resolve(name + ".tar.gz"), "-C", root).succeeded();
        return new DiskHost(root);
    }
}
