package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The class archive that the launcher makes for probe. Whatever becomes of it, probe answers and is silent about it. */
class ProbeCacheIT {
    @TempDir
    Path home;

    @TempDir
    Path scratch;

    @BeforeEach
    void makeHost() {
        new DiskHost(scratch.resolve("host")).with(Probed.sketch("mi210", 1));
    }

    @Test
    @Tag("long")
    void twoFirstRunsAtOnceLeaveOneArchiveThatIsKeptUntilItIsDamaged() throws IOException {
        var other = CompletableFuture.supplyAsync(() -> usesAnArchive(probe()));
        assertThat(usesAnArchive(probe())).isTrue();
        assertThat(other.join()).isTrue();
        assertThat(usesAnArchive(probe())).isTrue();
        assertThat(archives()).hasSize(1);
        Path archive = archives().get(0);
        var made = Files.getLastModifiedTime(archive);

        assertThat(usesAnArchive(probe())).isTrue();
        assertThat(Files.getLastModifiedTime(archive)).isEqualTo(made);

        byte[] whole = Files.readAllBytes(archive);
        byte[] holed = whole.clone();
        Arrays.fill(holed, whole.length / 4, whole.length / 2, (byte) 0);
        for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length / 2), holed)) {
            Files.delete(archive);
            Files.write(archive, damaged);
            assertThat(usesAnArchive(probe())).isTrue();
        }
    }

    @Test
    void aHomeThatIsAbsentOrNotSetIsNotMade() {
        ProcessBuilder probe = probe();
        probe.environment().put("HOME", home.resolve("absent").toString());
        assertThat(usesAnArchive(probe)).isFalse();
        probe.environment().remove("HOME");
        assertThat(usesAnArchive(probe)).isFalse();
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aReadOnlyHomeCostsOnlyTheArchive() {
        String readOnly = "mount -t tmpfs -o ro none $HOME && exec \"$@\"";
        if (Shell.run("unshare", "-rm", "mount", "-t", "tmpfs", "none", home).exit() != 0) {
            Needs.skip("a mount namespace of its own (unshare -rm)");
        }
        ProcessBuilder probe = probe();
        probe.command(Shell.words("unshare", "-rm", "sh", "-c", readOnly, "sh", probe.command()));

        assertThat(usesAnArchive(probe)).isFalse();
    }

    @Test
    void aJvmThatCannotMakeOneIsAskedOnceAndItsUpgradeGetsOne() throws IOException {
        var jvm = new DiskHost(scratch.resolve("jvm"));
        String java = "#!/bin/sh\n%s\nexec " + System.getProperty("java.home") + "/bin/java \"$@\"\n";
        jvm.file("/bin/java", java.formatted("case $* in *-Xshare:dump*) exit 1; esac"))
                .mode("/bin/java", 0755);
        ProcessBuilder probe = probe();
        probe.environment().put("JAVA_HOME", jvm.root().toString());

        assertThat(usesAnArchive(probe)).isFalse();
        assertThat(archives())
                .singleElement()
                .satisfies(mark -> assertThat(mark).isEmptyFile());

        jvm.file("/bin/java", java.formatted("")).mode("/bin/java", 0755);
        assertThat(usesAnArchive(probe)).isTrue();
        assertThat(archives()).hasSize(1);
    }

    private ProcessBuilder probe() {
        ProcessBuilder probe = Product.commandAt(Product.HOME, "probe", "--host-root", scratch.resolve("host"));
        probe.environment().remove("XDG_CACHE_HOME");
        probe.environment().put("HOME", home.toString());
        probe.environment().put("GPU_INVENTORY_JAVA_OPTS", "-Xlog:class+load:stdout");
        return probe;
    }

    private static boolean usesAnArchive(ProcessBuilder probe) {
        Shell.Result result = Shell.run(probe, "");
        assertThat(result.succeeded()).contains("gfx90a");
        assertThat(result.err()).isEmpty();
        return result.out().contains("io.gpuinventory.assess.Assessment source: shared objects file");
    }

    private List<Path> archives() throws IOException {
        try (Stream<Path> files = Files.list(home.resolve(".cache/gpu-inventory"))) {
            return files.filter(file -> !file.toString().endsWith(".sum")).toList();
        }
    }
}
