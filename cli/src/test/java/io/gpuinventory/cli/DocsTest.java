package io.gpuinventory.cli;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.probe.nvidia.NvidiaProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps the reference pages in step with the code. */
class DocsTest {
    @Test
    void theLabelReferenceHasEveryLabelAndNoOther() throws IOException {
        Set<String> written = PublicNames.labels().stream()
                .map(key -> key.replaceFirst("^count\\..*", "count.<arch>").replaceFirst("\\.[0-9]+gb$", ".<N>gb"))
                .collect(toSet());

        Stream<String> firstCells =
                page("labels.md").lines().filter(line -> line.startsWith("| `")).map(line -> line.split("\\|")[1]);

        assertThat(firstCells.flatMap(cell -> find("`([^`/]+)`", cell).stream()))
                .containsExactlyInAnyOrderElementsOf(written);
    }

    @Test
    void troubleshootingHasEveryReasonInOrderWithItsRemedy() throws IOException {
        String page = page("troubleshooting.md");

        assertThat(find("(?m)^### (\\w+)$", page))
                .containsExactlyElementsOf(
                        Arrays.stream(Reason.values()).map(Reason::id).toList());
        for (Reason reason : Reason.values()) {
            assertThat(page.split("### " + reason.id())[1]
                            .split("###")[0]
                            .replace("`", "")
                            .replaceAll("\\s+", " "))
                    .contains(reason.remedy());
        }
    }

    @Test
    void theCommandReferenceHasEveryFlag() throws IOException {
        String page = page("commands.md");

        assertThat(PublicNames.flags().map(flag -> flag.split(" ")[1]).filter(flag -> flag.startsWith("--")))
                .isNotEmpty()
                .allSatisfy(flag -> assertThat(page).containsPattern(flag + "\\b"));
    }

    @ParameterizedTest
    @CsvSource({
        "integrations.md,deviceClassMappings",
        "integrations.md,--ignore-dra-requests",
        "install.md,## Roll back"
    })
    void whatOtherToolsAndOlderReleasesNeedIsNamed(String page, String words) throws IOException {
        assertThat(page(page)).contains(words);
    }

    @Test
    void theHealthPageHasEveryXidThatGivesAFinding() throws IOException {
        Stream<String> documented = find("(?m)^\\| (`?\\w+`? \\| [0-9, -]+) \\|$", page("health.md")).stream()
                .flatMap(row -> find("([0-9-]+)", row).stream()
                        .map(code -> find("(\\w+)", row).get(0) + " " + code));

        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(DataTable.rows(NvidiaProbe.class, "xids.txt").stream()
                        .flatMap(row -> find("([0-9-]+)", row.get("codes")).stream()
                                .map(code -> row.find("finding").orElse("None") + " " + code))
                        .toList());
    }

    @Test
    void everyLinkToAHeadingLeadsSomewhere() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"));
                Stream<Path> top = Files.list(Path.of(".."))) {
            for (Path page : Stream.concat(docs, top)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList()) {
                for (String link : find("\\]\\(([^):]*#[^)]+)\\)", Files.readString(page))) {
                    List<String> parts = List.of(link.split("#", 2));
                    Path target = parts.get(0).isEmpty() ? page : page.resolveSibling(parts.get(0));
                    assertThat(find("(?m)^#+ (.*)$", Files.readString(target)))
                            .as("%s in %s", link, page)
                            .map(heading -> heading.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-'))
                            .contains(parts.get(1));
                }
            }
        }
    }

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static String page(String name) throws IOException {
        return Files.readString(Path.of("../docs", name));
    }
}
