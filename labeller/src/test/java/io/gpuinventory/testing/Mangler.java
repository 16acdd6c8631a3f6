package io.gpuinventory.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes machines whose files and driver replies are partly rubbish. */
public final class Mangler {
    private static final List<String> AWKWARD = List.of(
            "",
            " ",
            "0",
            "-1",
            "18446744073709551615",
            "9223372036854775807",
            "999999999999999999",
            "2147483648",
            "1e04",
            "True",
            "0x",
            "\0",
            "\u001b[31m",
            "\ud800",
            "\uffff",
            "$1\\",
            "../..",
            "a".repeat(5000),
            "\r\n",
            "<node>",
            "00000000:01:00.0");

    private Mangler() {}

    public static Sketch intact() {
        GpuModel mi300x = Catalogue.named("mi300x");
        GpuModel h100 = Catalogue.named("h100");
        Sketch sketch = Probed.sketch("rtx-5090", 2)
                .add(h100, 1, h100.partition("3g.40gb").orElseThrow())
                .add(mi300x, 2, mi300x.partition("dpx").orElseThrow())
                .add(Catalogue.named("raphael"), 1)
                .nvidiaDriver("580.95.05", 13000)
                .rocm("6.4.1")
                .renderGroup(109)
                .file("/proc/cpuinfo", "processor : 0\nflags : avx2\n")
                .file("/proc/meminfo", "MemTotal: 1024 kB\n")
                .file("/sys/module/amdgpu/version", "6.12.12\n")
                .file("/proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: A\nGPU UUID: GPU-1\n")
                .reply("nvmlDeviceGetUUID/0", 0, "GPU-1")
                .reply("cuDeviceGetName/0", 0, "A")
                .reply("cuDeviceTotalMem/0", 0, 1)
                .reply("nvmlDeviceGetMemoryInfo_v2/1", 0, "34190917632 1 1");
        Stream.of("product_name", "numa_node", "mem_info_vram_used")
                .forEach(file -> sketch.file("/sys/bus/pci/devices/0000:04:00.0/" + file, "1\n"));
        return sketch;
    }

    public static Sketch mangled(Random random) {
        Sketch sketch = intact();
        int percent = 1 + random.nextInt(20);
        new TreeMap<>(sketch.files().texts()).forEach((path, text) -> {
            if (random.nextInt(100) < percent) {
                sketch.file(path, mangle(text, random));
            }
        });
        sketch.machine().nvidiaDriver().ask(null).calls().forEach((call, reply) -> {
            if (random.nextInt(100) < percent) {
                sketch.reply(call, random.nextInt(4) == 0 ? random.nextInt(30) : 0, mangle(reply.value(), random));
            }
        });
        return sketch;
    }

    /** All of it, or one of its numbers. */
    private static String mangle(String text, Random random) {
        return random.nextBoolean()
                ? rubbish(random)
                : Pattern.compile("[0-9]+")
                        .matcher(text)
                        .replaceAll(number ->
                                random.nextInt(4) == 0 ? Matcher.quoteReplacement(rubbish(random)) : number.group());
    }

    private static String rubbish(Random random) {
        byte[] bytes = new byte[random.nextInt(200)];
        random.nextBytes(bytes);
        return random.nextBoolean() ? new String(bytes, UTF_8) : AWKWARD.get(random.nextInt(AWKWARD.size()));
    }
}
