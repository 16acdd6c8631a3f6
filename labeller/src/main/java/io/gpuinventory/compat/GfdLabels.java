package io.gpuinventory.compat;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Oversubscription;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.compat.Compat.Answered;
import io.gpuinventory.facts.Details;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hardware labels of NVIDIA's GPU Feature Discovery 0.20, with its keys and values. */
final class GfdLabels {
    private static final List<String> MIG_ATTRIBUTES = List.of(
            "memory",
            "slices.gi",
            "slices.ci",
            "multiprocessors",
            "engines.copy",
            "engines.decoder",
            "engines.encoder",
            "engines.jpeg",
            "engines.ofa");

    /** A MIG instance under GFD's name for its profile. */
    private record Instance(String profile, Gpu parent, List<Long> attributes) {}

    private final InventoryStatus status;
    private final List<Answered<Details.Nvidia>> devices;
    private final Map<String, String> labels = new TreeMap<>();
    /** The number of replicas is in the device plugin's configuration, so it is known only where nothing is shared. */
    private final boolean unshared;

    GfdLabels(InventoryStatus status, List<Answered<Details.Nvidia>> answered) {
        this.status = status;
        devices = answered.stream()
                .filter(device -> !name(device.gpu()).matches("(NVIDIA )?DGX Display"))
                .toList();
        unshared = Oversubscription.of(status, Vendor.NVIDIA).equals(Optional.of(false));
    }

    Map<String, String> all(Compat.MigStrategy strategy) {
        if (devices.isEmpty()) {
            return labels;
        }
        Optional.ofNullable(status.nvidia()).ifPresent(this::addVersions);
        addNode();
        addWholeGpus();
        if (strategy != Compat.MigStrategy.NONE) {
            put("mig.strategy", strategy.name().toLowerCase(Locale.ROOT));
            SortedMap<String, List<Instance>> byProfile = devices.stream()
                    .flatMap(GfdLabels::instances)
                    .collect(groupingBy(Instance::profile, TreeMap::new, toList()));
            if (strategy == Compat.MigStrategy.MIXED) {
                byProfile.forEach((profile, instances) -> addMig("mig-" + profile, instances));
            } else {
                addSingleStrategy(byProfile);
            }
        }
        return labels;
    }

    private void addVersions(NvidiaSoftware software) {
        String[] driver = requireNonNullElse(software.driverVersion(), "").split("\\.");
        if (driver.length == 2 || driver.length == 3) {
            String revision = driver.length == 3 ? driver[2] : "";
            put("cuda.driver-version.full", software.driverVersion());
            Stream.of("cuda.driver-version", "cuda.driver").forEach(key -> putMajorAndMinor(key, driver[0], driver[1]));
            put("cuda.driver-version.revision", revision);
            put("cuda.driver.rev", revision);
        }
        software.cuda().ifPresent(cuda -> {
            put("cuda.runtime-version.full", cuda);
            Stream.of("cuda.runtime-version", "cuda.runtime")
                    .forEach(key -> putMajorAndMinor(key, cuda.major(), cuda.minor()));
        });
    }

    private void addNode() {
        put("gpu.machine", sanitised(requireNonNullElse(devices.get(0).details().machine(), "unknown")));
        Set<Integer> classes = devices.stream()
                .map(device -> requireNonNullElse(device.details().pciClass(), 0))
                .collect(toSet());
        put(
                "gpu.mode",
                classes.equals(Set.of(0x030000))
                        ? "graphics"
                        : classes.equals(Set.of(0x030200)) ? "compute" : "unknown");
        put("mig.capable", devices.stream().anyMatch(device -> device.details().migCapable()));
        List<String> cliques = gpus().map(Gpu::interconnect)
                .filter(Objects::nonNull)
                .map(Interconnect::group)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        put("gpu.clique", cliques.size() == 1 ? cliques.get(0) : null);
        put("mps.capable", unshared ? "false" : null);
    }

    /** Of several models GFD lets a random one win. Here one without MIG does, then the commonest, then the largest. */
    private void addWholeGpus() {
        List<Gpu> model = Collections.max(
                gpus().collect(groupingBy(GfdLabels::name, TreeMap::new, toList()))
                        .values(),
                Comparator.comparing((List<Gpu> same) -> !same.stream().allMatch(Gpu::partitioned))
                        .thenComparingInt(List::size)
                        .thenComparingLong(same -> totalBytes(same.get(0))));
        Gpu gpu = model.stream()
                .filter(each -> !each.partitioned())
                .reduce((first, last) -> last)
                .orElse(model.get(model.size() - 1));
        put("gpu.product", name(gpu).isEmpty() ? null : sanitised(name(gpu)));
        put("gpu.count", model.size());
        // A shared-memory SoC's figure is libcuda's, which GFD does not ask.
        put("gpu.memory", totalBytes(gpu) == 0 || gpu.knownIntegrated() ? null : totalBytes(gpu) / MemorySize.MIB);
        if (gpu.parsedArch().orElse(null) instanceof Sm sm) {
            putMajorAndMinor("gpu.compute", sm.major(), sm.minor());
            put("gpu.family", family(sm));
        }
        putSharing("gpu", gpu.partitioned() ? 0 : 1);
    }

    private void addSingleStrategy(SortedMap<String, List<Instance>> byProfile) {
        gpus().filter(Gpu::partitioned).findFirst().ifPresent(first -> {
            if (byProfile.size() == 1
                    && devices.stream()
                            .noneMatch(device -> device.details().instances().isEmpty())) {
                addMig("gpu", byProfile.values().iterator().next());
                return;
            }
            put("gpu.product", sanitised(name(first)) + "-MIG-INVALID");
            Stream.of("gpu.count", "gpu.replicas", "gpu.memory").forEach(key -> put(key, 0));
            put("gpu.sharing-strategy", "");
        });
    }

    private void addMig(String resource, List<Instance> instances) {
        Instance instance = instances.get(0);
        put(resource + ".product", sanitised(name(instance.parent())) + "-MIG-" + instance.profile());
        put(resource + ".count", instances.size());
        putSharing(resource, 1);
        IntStream.range(0, instance.attributes().size())
                .forEach(index -> put(
                        resource + "." + MIG_ATTRIBUTES.get(index),
                        instance.attributes().get(index)));
    }

    /** GFD works the GB out itself: the instance's share in eighths, rounded up, of the GPU's GiB, rounded up. */
    private static Stream<Instance> instances(Answered<Details.Nvidia> device) {
        double total = (double) totalBytes(device.gpu());
        return device.details().instances().stream().map(instance -> {
            String profile = instance.profile().replace('+', '.');
            if (total > 0 && !instance.attributes().isEmpty()) {
                double eighths = Math.ceil(8.0 * instance.attributes().get(0) * MemorySize.MIB / total);
                profile = profile.replaceFirst(
                        "[0-9]+gb", Math.round(eighths / 8 * Math.ceil(total / MemorySize.GIB)) + "gb");
            }
            return new Instance(profile, device.gpu(), instance.attributes());
        });
    }

    /** Where GFD's table differs from the compilers'. */
    private static String family(Sm sm) {
        return switch (sm.major()) {
            case 10 -> "blackwell";
            case 11 -> "undefined";
            case 13 -> "rubin";
            default -> sm.family().orElse("undefined");
        };
    }

    /** GFD deletes what a label cannot hold, where we put a hyphen. */
    private static String sanitised(String text) {
        return text.replaceAll("[^A-Za-z0-9._ -]", "").strip().replaceAll(" +", "-");
    }

    private static String name(Gpu gpu) {
        return requireNonNullElse(gpu.product(), "");
    }

    private static long totalBytes(Gpu gpu) {
        return Optional.ofNullable(gpu.memory()).map(GpuMemory::totalBytes).orElse(0L);
    }

    private Stream<Gpu> gpus() {
        return devices.stream().map(Answered::gpu);
    }

    private void putSharing(String resource, int replicas) {
        put(resource + ".replicas", unshared ? replicas : null);
        put(resource + ".sharing-strategy", unshared ? "none" : null);
    }

    private void putMajorAndMinor(String key, Object major, Object minor) {
        put(key + ".major", major);
        put(key + ".minor", minor);
    }

    private void put(String name, @Nullable Object value) {
        if (value != null) {
            labels.put("nvidia.com/" + name, value.toString());
        }
    }
}
