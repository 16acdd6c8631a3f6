package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.image.layer.Layers;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** inspect on a gzip layer of real libraries, against decompressing the same layer alone with the same library and JVM settings. */
class ScanBenchmark {
    private static final String LIBRARIES = "libtorch-2.10.0-cuda130_mkl_hb2e6204_303";

    /** The baseline. */
    public static void main(String[] args) throws IOException {
        try (InputStream plain = Layers.expanded(Files.newInputStream(Path.of(args[0])))) {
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
                        "tar -C \"$0\" -b 1 -cf - lib include | head -c -1024 | gzip > \"$1\"",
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
            String source =
                    Oci.ofStored("sha256:" + hex, Files.size(stored)).writeTo(folder.resolve(Integer.toString(copies)));
            String at = "gzip layer of " + Files.size(stored) / 1_000_000 + " MB: ";
            List<Double> ratios = new ArrayList<>();
            double memory = 0;
            for (int run = 0; run < (copies == 1 ? 3 : 1); run++) {
                double[] alone = used(new ProcessBuilder(
                        "java",
                        "@" + Product.HOME + "/conf/common.options",
                        "@" + Product.HOME + "/conf/inspect.options",
                        "-cp",
                        Product.HOME + "/lib/*:target/test-classes",
                        getClass().getName(),
                        stored.toString()));
                double[] scan = used(Product.command("inspect", source, "--cache-dir=none", "--check", "--arch=sm_90"));
                Figures.report(at + "CPU to decompress alone", alone[0], "s");
                ratios.add(scan[0] / alone[0]);
                memory = Math.max(memory, scan[1]);
            }
            Figures.report(at + "CPU of inspect over that, median", Figures.percentile(ratios, 50), "");
            Figures.report(at + "peak memory of inspect", memory, "MB");
        }
    }

    /** CPU seconds and peak MB of a whole process, as last seen. */
    private static double[] used(ProcessBuilder command) throws Exception {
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
