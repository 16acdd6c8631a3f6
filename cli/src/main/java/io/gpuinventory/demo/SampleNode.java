package io.gpuinventory.demo;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import java.util.List;
import java.util.Map;

/**
 * A made-up machine, and what its kubelet would say of it.
 *
 * @param allocatable the GPU resources that its device plugins advertise
 */
record SampleNode(String name, Sketch machine, Map<String, Integer> allocatable, List<Taint> taints) {

    static final String FAULTY = "sample-xid";

    private static final Taint GPU_TAINT = new Taint("NoSchedule", "nvidia.com/gpu", null, "present");
    private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

    static List<SampleNode> all() {
        return List.of(
                new SampleNode("sample-h100", eightH100s(), Map.of("nvidia.com/gpu", 8), List.of(GPU_TAINT)),
                new SampleNode(
                        "sample-rtx5090",
                        new Sketch()
                                .add(Catalogue.named("rtx-5090"), 1)
                                .add(ryzenGraphics(), 1)
                                .nvidiaDriver("580.95.05", 13000)
                                .renderGroup(109),
                        Map.of("nvidia.com/gpu", 1),
                        List.of()),
                new SampleNode(
                        "sample-mi300x",
                        new Sketch()
                                .add(Catalogue.named("mi300x"), 8)
                                .rocm("6.4.1")
                                .renderGroup(109),
                        Map.of("amd.com/gpu", 8),
                        List.of()),
                new SampleNode(
                        "sample-gfx1036",
                        new Sketch().add(ryzenGraphics(), 1).renderGroup(109),
                        Map.of("amd.com/gpu", 1),
                        List.of()),
                faulty(afterAnXid()),
                new SampleNode("sample-broken", upgradedWithoutReboot(), Map.of(), List.of()));
    }

    private static GpuModel ryzenGraphics() {
        return Catalogue.named("raphael").withMemory(15 * MemorySize.GIB);
    }

    /** The faulty node after its reboot: it has a new boot id, and an empty kernel log. */
    static SampleNode rebooted() {
        return faulty(eightH100s().file(BOOT_ID, "second-boot"));
    }

    private static SampleNode faulty(Sketch machine) {
        return new SampleNode(FAULTY, machine, Map.of("nvidia.com/gpu", 8), List.of(GPU_TAINT));
    }

    private static Sketch eightH100s() {
        return new Sketch().add(Catalogue.named("h100"), 8).nvidiaDriver("570.172.08", 12080);
    }

    private static Sketch afterAnXid() {
        return eightH100s()
                .file(BOOT_ID, "first-boot")
                .file(
                        "/dev/kmsg",
                        "4,5120,86400000000,-;NVRM: Xid (PCI:0000:03:00): 119, pid=4711, name=python, Timeout waiting for RPC from GSP\n");
    }

    private static Sketch upgradedWithoutReboot() {
        return new Sketch()
                .add(Catalogue.named("l4"), 1)
                .nvidiaDriver("570.172.08", 12080)
                .file("/proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: NVIDIA L4\n")
                .file("/usr/lib64/libnvidia-ml.so.1", "")
                .withoutReplies(".*")
                .reply("nvmlInit", 18, "")
                .reply("cuInit", 803, "");
    }

    Node node() {
        return new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels("kubernetes.io/hostname", name)
                .endMetadata()
                .withNewSpec()
                .withTaints(taints)
                .endSpec()
                .withNewStatus()
                .withNewNodeInfo()
                .withBootID(machine.files().text(BOOT_ID).orElse(null))
                .endNodeInfo()
                .withAllocatable(allocatable.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey,
                                entry -> new Quantity(entry.getValue().toString()))))
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build();
    }
}
