package io.gpuinventory.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A machine that has been through the real probes and the assessment. */
public record Probed(InventoryStatus status) {
    public static final Policy LENIENT = Policy.lenient("gpu-7");

    public static Sketch sketch(String model, int count) {
        return new Sketch().add(Catalogue.named(model), count).file("/proc/sys/kernel/random/boot_id", "first\n");
    }

    /** Each GPU is filled with partitions of this profile. */
    public static Sketch sketch(String name, int count, String profile) {
        GpuModel model = Catalogue.named(name);
        return new Sketch().add(model, count, model.partition(profile).orElseThrow());
    }

    /** The question is one of {@link FileTable}'s, such as "text" or "names". */
    public static Sketch denying(Sketch sketch, String question, String path) {
        sketch.files()
                .faults()
                .put(
                        question + " " + path,
                        new FileTable.Fault(
                                UnreadableException.Kind.DENIED, "cannot read " + path + ": Operation not permitted"));
        return sketch;
    }

    public static Sketch denyingKfd(Sketch sketch) {
        return denying(sketch, "names", "/sys/class/kfd/kfd/topology/nodes");
    }

    /** Each GPU has a UUID that ends in its number, and is in the module's list. */
    public static Sketch identified(String model, int... cards) {
        Sketch sketch = sketch(model, cards.length).nvidiaDriver("580.95.05", 13000);
        for (int index = 0; index < cards.length; index++) {
            sketch.reply("nvmlDeviceGetUUID/" + index, 0, "GPU-card-" + cards[index])
                    .reply("nvmlDeviceGetRemappedRows/" + index, 0, "0 0 0 0")
                    .file(
                            "/proc/driver/nvidia/gpus/0000:%02x:00.0/information".formatted(index + 1),
                            "Device Minor: " + index + "\n");
        }
        return sketch;
    }

    public static Sketch rebooted(Sketch sketch, String boot) {
        return sketch.file("/proc/sys/kernel/random/boot_id", boot);
    }

    public static Policy annotated(String key, String value) {
        return LENIENT.annotated(Map.of(LabelKeys.PREFIX + key, value));
    }

    public static Probed of(Facts facts) {
        return new Probed(null).then(facts, LENIENT);
    }

    public static Probed of(Sketch sketch) {
        return of(sketch.machine(), LENIENT);
    }

    public static Probed of(DiskHost host) {
        return of(host.machine(), LENIENT);
    }

    public static Probed of(Machine machine, Policy policy) {
        return new Probed(null).then(machine, policy);
    }

    /** The next probe, with this one as its memory. */
    public Probed then(Sketch sketch) {
        return then(sketch.machine(), LENIENT);
    }

    public Probed then(Machine machine, Policy policy) {
        return then(Probes.of(machine, null).all(), policy);
    }

    public Probed then(Facts facts, Policy policy) {
        return new Probed(Assessment.assess(facts, status, policy, Instant.EPOCH));
    }

    /** Without their prefix. */
    public Map<String, String> labels() {
        var labels = new TreeMap<String, String>();
        InventoryLabels.of(status).forEach((key, value) -> labels.put(key.substring(LabelKeys.PREFIX.length()), value));
        return labels;
    }

    /** Whether these "key=value" are among the labels, and these "!key" are not. */
    public Probed hasLabels(String... expected) {
        Map<String, String> labels = labels();
        for (String label : expected) {
            if (label.startsWith("!")) {
                assertThat(labels).doesNotContainKey(label.substring(1));
            } else {
                assertThat(labels)
                        .as("with %s", status.findings())
                        .containsEntry(label.split("=")[0], label.split("=")[1]);
            }
        }
        return this;
    }

    /** Each as "Reason Severity", and no others. */
    public Probed hasFindings(String... expected) {
        assertThat(status.findings())
                .map(finding -> finding.reason() + " " + finding.severity())
                .as("%s", status.findings())
                .containsExactly(expected);
        assertThat(status.findings())
                .allSatisfy(finding -> assertThat(finding.remedy()).isNotBlank().doesNotContainPattern("<[a-z]+>"));
        return this;
    }

    public Finding finding() {
        return status.findings().get(0);
    }

    public List<Gpu> gpus() {
        return status.gpus();
    }

    public Gpu gpu() {
        assertThat(status.gpus()).hasSize(1);
        return status.gpus().get(0);
    }

    public String state() {
        return status.summary().state();
    }
}
