package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.image.layer.Compression;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** inspect on a gzip layer of real libraries, against decompressing the same layer alone with the same library and JVM settings. */
class ScanBenchmark {
    static final String LIBRARIES = "libtorch-2.10.0-cuda130_mkl_hb2e6204_303";

    /** The baseline. A second argument names a digest to take of the stored bytes as well. */
    public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
        InputStream stored = Files.newInputStream(Path.of(args[0]));
        try (InputStream plain = Compression.expanded(
                args.length > 1 ? new DigestInputStream(stored, MessageDigest.getInstance(args[1])) : stored)) {
            var buffer = new byte[1 << 17];
            while (plain.read(buffer) >= 0) {}
        }
    }

    @Test
    void aLayerAndOneOfTenTimesItsSize(@TempDir Path folder) throws Exception {
        Path member = folder.resolve("member.gz");
        // Without the blocks that end a tar, so that members can follow each other.
        Shell.run(
                        "sh",
                        "-c",
                        "cd \"$0\" && tar -b 1 -cf - lib/libtorch_cpu.so lib/libnccl.so.2.* | head -c -1024 | gzip -1 > \"$1\"",
                        Binaries.fromConda(LIBRARIES),
                        member)
                .succeeded();
        for (int copies : List.of(1, 10)) {
            Path layer = Files.createDirectories(folder.resolve(copies + "/blobs/sha256"))
                    .resolve("layer");
            try (OutputStream out = Files.newOutputStream(layer)) {
                for (int copy = 0; copy < copies; copy++) {
                    Files.copy(member, out);
                }
            }
            String hex = Shell.run("sha256sum", layer).succeeded().substring(0, 64);
            Path stored = Files.move(layer, layer.resolveSibling(hex));
            String source = Oci.ofStored(Map.of("sha256:" + hex, Files.size(stored)))
                    .writeTo(folder.resolve(Integer.toString(copies)));
            String at = "gzip layer of " + Files.size(stored) / 1_000_000 + " MB: ";
            double alone = baseline(stored);
            double verifying = baseline(stored, "SHA-256");
            var cpu = new Comparison(at + "CPU of inspect", "s");
            var memory = new Comparison(at + "peak memory of inspect", "MB");
            for (Build build : Build.all()) {
                double[] scan = used(build.command("inspect", source, "--cache-dir=none"));
                cpu.add(build, scan[0]);
                memory.add(build, scan[1]);
            }
            Figures.report(at + "CPU to decompress alone", alone, "s");
            Figures.report(at + "CPU to decompress and verify", verifying, "s");
            cpu.reportMean();
            memory.reportMean();
        }
    }

    private static double baseline(Object... arguments) throws Exception {
        return used(new ProcessBuilder(Shell.words(
                "java",
                "@" + Product.HOME + "/conf/common.options",
                "@" + Product.HOME + "/conf/inspect.options",
                "-cp",
                Product.HOME + "/lib/*:target/test-classes",
                ScanBenchmark.class.getName(),
                List.of(arguments))))[0];
    }

    /** CPU seconds and peak MB of a whole process, as last seen. */
    static double[] used(ProcessBuilder command) throws Exception {
        Process process = command.redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        var usage = new Usage(process.pid());
        double[] last = {0, 0};
        while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
            try {
                last = new double[] {usage.cpuSeconds(), usage.peakResidentMb()};
            } catch (IOException | NoSuchElementException ending) {
                break;
            }
        }
        assertThat(process.waitFor()).isZero();
        return last;
    }
}
