package io.gpuinventory.cli;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fabric8.kubernetes.client.CustomResource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
            .importPackages("io.gpuinventory");
    private static final String[] COMMON = packagesOf("common");
    private static final String[] LABELLER = packagesOf("labeller");
    private static final String[] OPERATOR = packagesOf("operator");
    private static final String[] COMMANDS = packagesOf("commands");

    @Test
    void labellerAndOperatorNeverDependOnEachOther() {
        forbid(LABELLER, OPERATOR);
        forbid(OPERATOR, LABELLER);
    }

    @Test
    void neitherProcessKnowsOfTheCommandsForPeople() {
        forbid(LABELLER, COMMANDS);
        forbid(OPERATOR, COMMANDS);
        forbid(COMMON, COMMANDS);
        forbid(in("image"), COMMANDS);
    }

    @Test
    void theApiKnowsNothingOfWhatUsesIt() {
        forbid(in("api"), COMMON);
        forbid(COMMON, LABELLER);
        forbid(COMMON, OPERATOR);
    }

    /** Probes is promised in the same package as VendorProbe, so the two classes that wire the probes are let off. */
    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.gpuinventory.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(nameMatching(".*\\.probe\\.(Probes|BoundedProbe)"), alwaysTrue())
                .check(CLASSES);
    }

    @Test
    void everyPackageSaysWhatItIsFor() {
        assertThat(CLASSES.stream()
                        .map(type -> type.getPackageName().replace('.', '/'))
                        .distinct())
                .allMatch(folder -> Stream.of(Path.of("..").toFile().listFiles())
                        .anyMatch(module -> Files.exists(
                                module.toPath().resolve("src/main/java/" + folder + "/package-info.java"))));
    }

    @Test
    void imagesKnowNothingOfKubernetesAndTheLabellerNothingOfImages() {
        forbid(in("image"), "io.fabric8..", "io.gpuinventory.cluster..");
        forbid(in("image"), OPERATOR);
        forbid(LABELLER, in("image"));
        forbid(in("image.verdict"), "java.nio.file..", "java.net..");
    }

    @Test
    void probesKnowNothingOfKubernetes() {
        forbid(in("host", "facts", "probe"), "io.fabric8..", "io.gpuinventory.cluster..");
    }

    /** A new package is pure until it is named here. */
    @Test
    void onlyTheTwoEndsDoInputOrOutput() {
        noClasses()
                .that()
                .resideOutsideOfPackages(in(
                        "cli",
                        "demo",
                        "cluster",
                        "terminal",
                        "image",
                        "host",
                        "probe",
                        "capture",
                        "plan",
                        "publish",
                        "agent",
                        "command",
                        "reconcile",
                        "controller",
                        "admin"))
                .and()
                .areNotAssignableTo(CustomResource.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8.kubernetes.client..",
                        "io.gpuinventory.cluster..",
                        "io.gpuinventory.probe..",
                        "java.nio.file..",
                        "java.net..",
                        "org.slf4j..")
                .check(CLASSES);
    }

    @Test
    void theAssessmentReadsNoClock() {
        forbid(in("facts", "assess"), "io.gpuinventory.time..");
    }

    @Test
    void onlyTheChildProcessTouchesNativeCode() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..probe.nvidia.child")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.sun.jna..")
                .check(CLASSES);
    }

    @Test
    void controllersDoNotKnowEachOther() {
        slices().matching("io.gpuinventory.controller.(*)..")
                .should()
                .notDependOnEachOther()
                .check(CLASSES);
    }

    @Test
    void vendorsDoNotKnowEachOther() {
        slices().matching("io.gpuinventory.probe.(amd|nvidia)..")
                .should()
                .notDependOnEachOther()
                .check(CLASSES);
    }

    private static void forbid(String[] packages, String... dependencies) {
        noClasses()
                .that()
                .resideInAnyPackage(packages)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(dependencies)
                .check(CLASSES);
    }

    private static String[] packagesOf(String module) {
        return in(
                Path.of("..", module, "src/main/java/io/gpuinventory").toFile().list());
    }

    private static String[] in(String... packages) {
        return Arrays.stream(packages)
                .map(name -> "io.gpuinventory." + name + "..")
                .toArray(String[]::new);
    }

    /** Promised names cannot change, so they are left out. */
    @Test
    void noTwoTypesHaveOneName() throws IOException {
        List<String> contract = Files.readAllLines(Path.of("src/test/resources/contract.txt"));

        assertThat(CLASSES.stream()
                        .filter(type ->
                                !contract.contains("java " + type.getName().replace("io.gpuinventory.", "")))
                        .map(JavaClass::getSimpleName)
                        .filter(name -> name.matches("[A-Z].*")))
                .doesNotHaveDuplicates();
    }
}
