package io.gpuinventory.cli;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.demo.SampleScrape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** What was written against a release keeps working: a name in contract.txt never goes, and never changes its type. */
class ContractTest {
    private static final Path FILE = Path.of("src/test/resources/contract.txt");

    @Test
    void namesAreOnlyEverAdded() throws Exception {
        List<String> promised = Files.readAllLines(FILE);
        var current = new TreeSet<String>();
        PublicNames.fields().forEach(field -> current.add("field " + field));
        PublicNames.flags().forEach(flag -> current.add("flag " + flag));
        PublicNames.labels().forEach(key -> current.add("label " + key));
        PublicNames.labelValues().forEach(label -> current.add("label-value " + label));
        PublicJava.members(PublicJava::ofApi).forEach(member -> current.add("java " + member));
        // Outside the API the list is closed: what is on it stays, and nothing joins it.
        PublicJava.members(PublicJava::ofEmbedding)
                .map(member -> "java " + member)
                .filter(promised::contains)
                .forEach(current::add);
        SampleScrape.series().forEach(series -> current.add("metric " + series));
        PublicNames.chartValues().forEach(value -> current.add("value " + value));
        Arrays.stream(Reason.values()).forEach(reason -> current.add("reason " + reason.id()));

        assertThat(promised)
                .filteredOn(name -> !current.contains(name))
                .as("removed or changed")
                .isEmpty();
        assertThat(current)
                .filteredOn(name -> name.endsWith(" required") && !promised.contains(name))
                .as("stored objects lack a new field, so it cannot be required")
                .noneMatch(field -> promised.stream()
                        .anyMatch(old -> old.startsWith(field.substring(0, field.lastIndexOf('.')) + " ")));
        if (Boolean.getBoolean("generate")) {
            Files.write(FILE, current);
        }
        assertThat(current)
                .filteredOn(not(Files.readAllLines(FILE)::contains))
                .as("new: run mvn test -Dgenerate")
                .isEmpty();
    }
}
