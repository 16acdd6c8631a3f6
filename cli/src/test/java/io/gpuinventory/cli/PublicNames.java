package io.gpuinventory.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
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
        return Probed.of(everything).labels().keySet();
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
