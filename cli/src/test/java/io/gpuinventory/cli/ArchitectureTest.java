package io.gpuinventory.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
            .importPackages("io.gpuinventory");
    private static final String[] LABELLER =
            in("host", "facts", "probe", "assess", "publish", "agent", "capture", "compat", "plan", "command");
    private static final String[] OPERATOR = in(
            "view",
            "supply",
            "ledger",
            "hint",
            "pool",
            "fleet",
            "profile",
            "marks",
            "survey",
            "explain",
            "status",
            "scan",
            "reconcile",
            "admin");

    @Test
    void labellerAndOperatorNeverDependOnEachOther() {
        forbid(LABELLER, OPERATOR);
        forbid(OPERATOR, LABELLER);
    }

    @Test
    void theApiKnowsNothingOfWhatUsesIt() {
        String[] common = in("cluster", "terminal", "time", "dra", "hardware");
        forbid(in("api"), common);
        forbid(common, LABELLER);
        forbid(common, OPERATOR);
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

    @Test
    void theMiddleStepsDoNoInputOrOutput() {
        forbid(
                in(
                        "facts",
                        "assess",
                        "compat",
                        "api.labels",
                        "view",
                        "supply",
                        "ledger",
                        "hint",
                        "pool",
                        "fleet",
                        "profile",
                        "marks",
                        "survey",
                        "explain",
                        "status"),
                "io.fabric8.kubernetes.client..",
                "io.gpuinventory.cluster..",
                "io.gpuinventory.probe..",
                "java.nio.file..",
                "java.net..",
                "org.slf4j..");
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

    private static String[] in(String... packages) {
        return Arrays.stream(packages)
                .map(name -> "io.gpuinventory." + name + "..")
                .toArray(String[]::new);
    }
}
