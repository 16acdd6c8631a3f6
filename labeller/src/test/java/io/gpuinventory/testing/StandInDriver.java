package io.gpuinventory.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.plan.Sketch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Installs the compiled C stand-in for NVML and libcuda on a host. Its GPUs answer as a real H200 did. */
public final class StandInDriver {
    public static final String VERSION = "580.178.04";

    private static final String H200_ATTRIBUTES =
            "1=1024 2=1024 3=1024 4=64 5=2147483647 6=65535 7=65535 8=49152 10=32 12=65536 13=1980000 16=132 18=0 31=1"
                    + " 36=3201000 37=6016 38=62914560 39=2048 40=3 75=9 76=0 81=233472 82=65536 95=1 97=232448";
    private static final Map<String, byte[]> BUILT = new ConcurrentHashMap<>();

    private final DiskHost host;
    private final String folder;
    private final ByteArrayOutputStream settings = new ByteArrayOutputStream();
    private int gpus;

    public StandInDriver(DiskHost host) {
        this(host, "/usr/lib64");
    }

    public StandInDriver(DiskHost host, String folder, String... compilerFlags) {
        this.host = host;
        this.folder = folder;
        install("libnvidia-ml.so", "-DNVML", compilerFlags);
        install("libcuda.so", "-DCUDA", compilerFlags);
        set("driver", VERSION).set("cuda", 13000);
    }

    /** A GPU that the bus, the module and both libraries know. */
    public StandInDriver h200(int bus) {
        var sketch = new Sketch().nvidiaDriver(VERSION, 13000);
        sketch.pciDevice("0000:%02x:00.0".formatted(bus), 0x10de, "2335", "nvidia");
        host.with(sketch);
        return h200(bus, 0);
    }

    /** A GPU that only the libraries know. */
    public StandInDriver h200(int bus, int device) {
        int gpu = gpus++;
        set("gpus", gpus)
                .set("name." + gpu, "NVIDIA H200")
                .set("uuid." + gpu, uuid(bus))
                .set("bus." + gpu, bus)
                .set("device." + gpu, device);
        set("id." + gpu, 0x233510de).set("total." + gpu, 150754820096L).set("reserved." + gpu, 644939776);
        Arrays.stream(H200_ATTRIBUTES.split(" "))
                .map(pair -> pair.split("="))
                .forEach(pair -> set("attribute." + gpu + "." + pair[0], pair[1]));
        return this;
    }

    public static String uuid(int bus) {
        return "GPU-abcdef12-2222-3333-4444-5555555555%02x".formatted(bus);
    }

    /** See standin.c for the keys. */
    public StandInDriver set(String key, Object value) {
        settings.writeBytes((key + "=").getBytes(UTF_8));
        settings.writeBytes(
                value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8));
        settings.write('\n');
        host.file(folder + "/standin.conf", settings.toByteArray());
        return this;
    }

    public StandInDriver without(String library) {
        host.without(folder + "/" + library + ".1").without(folder + "/" + library + "." + VERSION);
        return this;
    }

    /** nvmlInit and cuInit, as often as each was called. */
    public List<String> starts() throws IOException {
        Path log = host.at(folder + "/standin.log");
        return Files.exists(log) ? Files.readAllLines(log) : List.of();
    }

    private void install(String library, String which, String[] flags) {
        Needs.orSkip(
                System.getProperty("os.name").equals("Linux")
                        && Needs.onPath("cc").isPresent(),
                "Linux and a C compiler (cc)");
        host.file(
                folder + "/" + library + "." + VERSION,
                BUILT.computeIfAbsent(which + List.of(flags), absent -> compile(which, flags)));
        host.link(folder + "/" + library + ".1", library + "." + VERSION);
    }

    private static byte[] compile(String which, String[] flags) {
        try (InputStream source = StandInDriver.class.getResourceAsStream("/standin.c")) {
            Path library = Files.createTempFile("standin", ".so");
            var cc = new ProcessBuilder(Shell.words(
                    "cc",
                    "-Wall",
                    "-Werror",
                    "-shared",
                    "-fPIC",
                    which,
                    List.of(flags),
                    "-o",
                    library,
                    "-x",
                    "c",
                    "-",
                    "-ldl"));
            Shell.run(cc, new String(source.readAllBytes(), UTF_8)).succeeded();
            byte[] bytes = Files.readAllBytes(library);
            Files.delete(library);
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
