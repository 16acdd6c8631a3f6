package io.gpuinventory.probe;

import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.host.HostFiles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cores, RAM and SIMD, from /proc, which shows the host's and not a container's share. */
public final class HostProbe {
    public static final int MAX_CPUINFO_BYTES = 4 * 1024 * 1024;

    private static final Pattern MEM_TOTAL = Pattern.compile("MemTotal:\\s+([1-9][0-9]{0,14}) kB");
    private static final Pattern PROCESSOR = Pattern.compile("processor\\s*:.*");
    private static final Map<String, String> SIMD_BY_FLAG =
            Map.of("avx2", "avx2", "avx512f", "avx512f", "fma", "fma", "asimd", "neon", "neon", "neon");

    /** Reading cpuinfo asks every core for its clock, and cores seldom come or go. */
    private static final int PROBES_PER_CPUINFO = 10;

    private record Processors(@Nullable String bootId, int cores, List<String> simd) {}

    private Processors processors = new Processors(null, 0, List.of());
    private long probes;

    /** Facts with no vendor in them yet. */
    Facts probe(HostFiles files) {
        var read = new Attributes(files);
        String bootId = read.line("/proc/sys/kernel/random/boot_id").orElse(null);
        if (probes++ % PROBES_PER_CPUINFO == 0
                || processors.cores() == 0
                || !Objects.equals(bootId, processors.bootId())) {
            String cpuinfo = read.text("/proc/cpuinfo", MAX_CPUINFO_BYTES).orElse("");
            int cores = (int) cpuinfo.lines()
                    .filter(line -> PROCESSOR.matcher(line).matches())
                    .count();
            processors = new Processors(bootId, cores, simd(cpuinfo));
        }
        Matcher memory = MEM_TOTAL.matcher(
                read.text("/proc/meminfo", HostFiles.MAX_BYTES).orElse(""));
        var host = new Host(
                processors.cores() == 0 ? null : processors.cores(),
                memory.find() ? Long.valueOf(Long.parseLong(memory.group(1)) * 1024) : null,
                processors.simd(),
                bootId);
        Duration uptime = read.uptime().orElse(null);
        return new Facts(host, read.notes(), List.of(), List.of(), LogFacts.NONE, uptime);
    }

    private static List<String> simd(String cpuinfo) {
        List<List<String>> kindsOfCore = cpuinfo.lines()
                .filter(line -> line.startsWith("flags") || line.startsWith("Features"))
                .distinct()
                .map(line -> List.of(line.split("[\\s:]+")))
                .toList();
        return SIMD_BY_FLAG.entrySet().stream()
                .filter(flag ->
                        !kindsOfCore.isEmpty() && kindsOfCore.stream().allMatch(flags -> flags.contains(flag.getKey())))
                .map(Map.Entry::getValue)
                .distinct()
                .sorted()
                .toList();
    }
}
