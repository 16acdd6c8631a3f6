package io.gpuinventory.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.repair.GpuRepair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CrdManifestsTest {
    static List<Class<? extends HasMetadata>> kinds() {
        return List.of(
                GpuInventory.class, GpuPool.class, GpuFleet.class, GpuProfile.class, GpuRepair.class, GpuImage.class);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void committedManifestIsWhatTheTypesGenerate(Class<? extends HasMetadata> kind, @TempDir Path scratch)
            throws IOException {
        String generated = CrdManifests.generate(kind, scratch);
        Path committed = Path.of(HasMetadata.getFullResourceName(kind) + ".yaml");
        if (Boolean.getBoolean("generate")) {
            Files.writeString(committed, generated);
        }
        assertThat(committed).as("run: mvn test -pl crds -Dgenerate").hasContent(generated);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void everyFieldHasADescription(Class<? extends HasMetadata> kind, @TempDir Path scratch) throws IOException {
        List<JsonNode> objects = new ArrayList<>();
        collectProperties(new YAMLMapper().readTree(CrdManifests.generate(kind, scratch)), objects);

        assertThat(objects).isNotEmpty();
        objects.forEach(properties -> properties
                .properties()
                .forEach(
                        field -> assertThat(field.getValue().path("description").asText())
                                .as(field.getKey())
                                .isNotBlank()));
    }

    private static void collectProperties(JsonNode node, List<JsonNode> found) {
        if (node.has("properties")) {
            found.add(node.get("properties"));
        }
        node.forEach(child -> collectProperties(child, found));
    }
}
