package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.cli.nativeimage.ReachabilityMetadata;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.testing.Shell;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The native binary's metadata, checked in seconds and without a native build. */
class NativeMetadataIT {
    private static final List<File> JARS = List.of(Product.HOME
            .resolve("lib")
            .toFile()
            .listFiles(file -> file.getName().endsWith(".jar")));

    private static JsonNode classes;
    private static List<String> globs;

    /** This fails if an upgraded library no longer has a class or a member that lookups.txt names. */
    @BeforeAll
    static void derive(@TempDir Path folder) throws IOException {

        Shell.run("java", "-cp", Product.HOME + "/lib/*", ReachabilityMetadata.class.getName(), folder, JARS)
                .succeeded();
        classes = new ObjectMapper()
                .readTree(folder.resolve("reflect-config.json").toFile());
        globs = new ObjectMapper()
                .readTree(folder.resolve("reachability-metadata.json").toFile())
                .findValuesAsText("glob");
    }

    @Test
    void everyFileThatOurJarsHoldIsInTheBinary() throws IOException {
        List<String> files = new ArrayList<>();
        for (File ours : JARS.stream()
                .filter(jar -> jar.getName().startsWith("gpu-inventory"))
                .toList()) {
            try (var jar = new ZipFile(ours)) {
                jar.stream()
                        .map(ZipEntry::getName)
                        // Only the demo reads the CRDs.
                        .filter(name -> !name.matches("(META-INF|crds)/.*|.*(/|[.]class)"))
                        .forEach(files::add);
            }
        }

        assertThat(files)
                .isNotEmpty()
                .allSatisfy(file -> assertThat(globs)
                        .as(file)
                        .anyMatch(glob -> FileSystems.getDefault()
                                .getPathMatcher("glob:" + glob)
                                .matches(Path.of(file))));
    }

    @Test
    void everyFieldOfEveryKindCanBeWrittenAndRead() {
        Kinds.ALL.forEach(kind -> {
            assertThat(methodsOf(kind)).contains("<init>");
            checkRecordsIn(kind.getGenericSuperclass());
        });
    }

    private static void checkRecordsIn(Type type) {
        if (type instanceof ParameterizedType generic) {
            Arrays.stream(generic.getActualTypeArguments()).forEach(NativeMetadataIT::checkRecordsIn);
        } else if (type instanceof Class<?> plain && plain.isRecord()) {
            for (RecordComponent component : plain.getRecordComponents()) {
                assertThat(methodsOf(plain)).as(plain.getName()).contains("<init>", component.getName());
                checkRecordsIn(component.getGenericType());
            }
        }
    }

    private static List<String> methodsOf(Class<?> type) {
        return classes.valueStream()
                .filter(entry -> entry.get("name").asText().equals(type.getName()))
                .flatMap(entry -> entry.get("methods").findValuesAsText("name").stream())
                .toList();
    }
}
