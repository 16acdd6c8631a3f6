package io.gpuinventory.e2e;

import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.time.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** inspect on an image of four like layers over TLS on loopback, against the release whose unpacked archive is -Dbaseline. */
class PullBenchmark {
    private static final int BYTES_PER_SECOND = 20_000_000;

    @TempDir
    Path folder;

    @Test
    void fourLayers() throws Exception {
        Patience.set();
        Path member = folder.resolve("member.gz");
        // Without the blocks that end a tar, so that members can follow each other.
        Shell.run(
                        "sh",
                        "-c",
                        "cd \"$0\" && tar -b 1 -cf - lib/libtorch_cpu.so | head -c -1024 | gzip -1 > \"$1\"",
                        Binaries.fromConda(ScanBenchmark.LIBRARIES),
                        member)
                .succeeded();
        int port = Ports.free();
        try (var registry = new ImageRegistry(folder);
                Daemon unused = registry.serveWithTls("127.0.0.1:" + port, List.of());
                var slow = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            inBackground(() -> throttle(slow, port));
            Shell.run(
                            "keytool",
                            "-importcert",
                            "-noprompt",
                            "-file",
                            registry.authority(),
                            "-keystore",
                            folder.resolve("trust"),
                            "-storepass",
                            "secret")
                    .succeeded();
            String size = push(registry, "1", member, 1) / 1_000_000 + " MB in four layers";
            compare(size + ", unlimited: ", "127.0.0.1:" + port, 3);
            compare(size + ", 20 MB/s for each connection: ", "127.0.0.1:" + slow.getLocalPort(), 1);
            long large = push(registry, "10", member, 10);
            Figures.report(
                    large / 1_000_000 + " MB in four layers: peak memory",
                    ScanBenchmark.used(inspect(Product.HOME, "127.0.0.1:" + port, "10"))[1],
                    "MB");
        }
    }

    private void compare(String at, String host, int runs) throws Exception {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        double memory = 0;
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime();
            memory = Math.max(memory, ScanBenchmark.used(inspect(Product.HOME, host, "1"))[1]);
            ours.add(Figures.secondsSince(start));
            if (System.getProperty("baseline") != null) {
                start = System.nanoTime();
                ScanBenchmark.used(inspect(System.getProperty("baseline"), host, "1"));
                theirs.add(Figures.secondsSince(start));
            }
        }
        Figures.report(at + "time", Figures.percentile(ours, 50), "s");
        Figures.report(at + "peak memory", memory, "MB");
        if (!theirs.isEmpty()) {
            Figures.report(
                    at + "ratio to the baseline", Figures.percentile(ours, 50) / Figures.percentile(theirs, 50), "");
        }
    }

    /** The baseline has no --ca-file, so both are given Java's own trust store. */
    private ProcessBuilder inspect(Object home, String host, String tag) throws IOException {
        Files.writeString(folder.resolve("config.json"), ImageRegistry.dockerConfig(host));
        var command = new ProcessBuilder(Shell.words(
                home + "/bin/gpu-inventory",
                "inspect",
                "--cache-dir=none",
                "--docker-config",
                folder,
                host + "/app:" + tag));
        command.environment()
                .put(
                        "GPU_INVENTORY_JAVA_OPTS",
                        "-Djavax.net.ssl.trustStore=" + folder.resolve("trust")
                                + " -Djavax.net.ssl.trustStorePassword=secret");
        return command;
    }

    /** Returns its size. */
    private long push(ImageRegistry registry, String tag, Path member, int copies) throws Exception {
        var sizes = new LinkedHashMap<String, Long>();
        Path layer = folder.resolve("layer");
        for (int number = 0; number < 4; number++) {
            try (OutputStream out = Files.newOutputStream(layer)) {
                for (int copy = 0; copy < copies; copy++) {
                    Files.copy(member, out);
                }
                out.write(new Tar().empty("layer-" + number).gzip());
            }
            String digest = "sha256:"
                    + Shell.run("openssl", "dgst", "-sha256", "-r", layer)
                            .succeeded()
                            .substring(0, 64);
            registry.pushLayer("app", digest, layer);
            sizes.put(digest, Files.size(layer));
        }
        registry.push("app", tag, Oci.ofStored(sizes));
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private static Object throttle(ServerSocket listener, int port) throws IOException {
        while (true) {
            Socket client = listener.accept();
            var server = new Socket(InetAddress.getLoopbackAddress(), port);
            inBackground(() -> client.getInputStream().transferTo(server.getOutputStream()));
            inBackground(() -> forwardSlowly(server, client));
        }
    }

    private static Object forwardSlowly(Socket server, Socket client) throws IOException, InterruptedException {
        try (server;
                client) {
            var buffer = new byte[1 << 18];
            long due = System.nanoTime();
            for (int count; (count = server.getInputStream().read(buffer)) > 0; ) {
                client.getOutputStream().write(buffer, 0, count);
                // A reader that was busy catches up by a tenth of a second at most.
                due = Math.max(due, System.nanoTime() - 100_000_000) + count * 1_000_000_000L / BYTES_PER_SECOND;
                TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            }
            return null;
        }
    }

    private static void inBackground(Callable<Object> task) {
        Threads.daemon("throttle", new FutureTask<>(task)).start();
    }
}
