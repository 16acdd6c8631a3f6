package io.gpuinventory.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.hardware.AmdModels;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names that users write against, as the code has them today. */
final class PublicNames {
    private PublicNames() {}

    /** Without their prefix, from one machine that has them all. */
    static Set<String> labels() {
        Sketch everything = Probed.sketch("b200", 2)
                .add(Catalogue.named("raphael"), 1)
                .nvidiaDriver("580.95.05", 13000)
                .renderGroup(109)
                .reply("cuInit", 802, "")
                .file("/sys/module/amdgpu/version", "6.12.12")
                .file("/proc/cpuinfo", "flags : avx2 avx512f fma asimd\n");
        IntStream.range(0, 2)
                .forEach(gpu -> everything.reply("nvmlDeviceGetGpuFabricInfo/" + gpu, 0, "3 0 1 " + "ab".repeat(16)));
        return Probed.of(RdmaHost.infiniband(everything, 1)).labels().keySet();
    }

    /** Every value that the catalogue, the states and the tables give, and for AMD's table the id that gives it. */
    static Stream<String> labelValues() {
        Stream<Probed> whole = Catalogue.models().stream().map(model -> Probed.of(new Sketch().add(model, 2)));
        Stream<Probed> partitioned = Catalogue.models().stream()
                .flatMap(model -> model.partitions().stream().map(part -> Probed.of(new Sketch().add(model, 1, part))));
        Stream<Probed> odd = Stream.of(
                        new Sketch(),
                        Probed.sketch("l4", 1).add(Catalogue.named("mi210"), 1).renderGroup(109),
                        Probed.sketch("l4", 1).withoutReplies(".*").reply("nvmlInit", 4, ""),
                        Probed.sketch("l4", 2).reply("nvmlDeviceGetMemoryInfo/0", 15, ""),
                        Probed.sketch("l4", 1).reply("cuInit", 802, ""),
                        Probed.sketch("l4", 1).nvidiaDriver("580.95.05", 13000).file("/usr/lib64/libnvrtc.so", ""),
                        Probed.denyingKfd(Probed.sketch("mi210", 1)),
                        Probed.sketch("mi210", 1).rocm("6.4.1").device("/dev/kfd", 0, 0600),
                        onBus(0x10de, "2330", "vfio-pci"))
                .map(Probed::of);
        Stream<String> values = Stream.of(whole, partitioned, odd)
                .flatMap(machines -> machines)
                .flatMap(probed -> probed.labels().entrySet().stream())
                .filter(label -> !label.getKey().matches(".*(memory-mib|count.*)"))
                .map(Object::toString);
        Stream<String> byId = DataTable.rows(AmdModels.class, "devices.txt").stream()
                .map(row -> row.get("id"))
                .flatMap(id -> Probed.of(onBus(0x1002, id, "amdgpu")).labels().entrySet().stream()
                        .filter(label -> label.getKey().matches("product|arch|family|model"))
                        .map(label -> "1002:" + id + " " + label));
        return Stream.concat(values, byId);
    }

    private static Sketch onBus(int vendorId, String deviceId, String driver) {
        var sketch = new Sketch();
        sketch.pciDevice("0000:01:00.0", vendorId, deviceId, driver);
        return sketch;
    }

    /** As "command --flag". */
    static Stream<String> flags() {
        return Main.commandLine(Map.of()).getSubcommands().values().stream()
                .flatMap(command -> command.getCommandSpec().optionsMap().keySet().stream()
                        .map(flag -> command.getCommandName() + " " + flag));
    }

    /** As "Kind.path type", with "required" after those that are. */
    static Stream<String> fields() {
        return Kinds.ALL.stream()
                .flatMap(kind -> fields(
                        HasMetadata.getKind(kind),
                        yaml("../crds/" + HasMetadata.getFullResourceName(kind) + ".yaml")
                                .at("/spec/versions/0/schema/openAPIV3Schema"),
                        false));
    }

    static Stream<String> chartValues() {
        return fields("", yaml("../deploy/helm/gpu-inventory/values.schema.json"), false)
                .skip(1);
    }

    private static Stream<String> fields(String path, JsonNode schema, boolean required) {
        Stream<String> own = Stream.of(path + " " + schema.path("type").asText("any") + (required ? " required" : ""));
        Stream<String> items = schema.has("items") ? fields(path + "[]", schema.get("items"), false) : Stream.empty();
        Stream<String> members = schema.path("properties").properties().stream()
                .flatMap(member -> fields(
                        path + "." + member.getKey(),
                        member.getValue(),
                        schema.path("required")
                                .valueStream()
                                .anyMatch(name -> name.asText().equals(member.getKey()))));
        return Stream.of(own, items, members).flatMap(names -> names);
    }

    private static JsonNode yaml(String file) {
        try {
            return new YAMLMapper().readTree(new File(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
