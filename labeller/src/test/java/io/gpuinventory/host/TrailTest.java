package io.gpuinventory.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.testing.DiskHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TrailTest {
    private DiskHost host;

    @BeforeEach
    void makeHost(@TempDir Path root) throws IOException {
        host = new DiskHost(root)
                .file("/sys/generation", "1")
                .file("/dev/dri/renderD128", "")
                .file("/opt/rocm-6/lib", "")
                .file("/opt/rocm-7/lib", "")
                .file("/var/log", "")
                .link("/opt/rocm", "/opt/rocm-6");
        // A new link may get the old one's inode, and before Linux 6.13 its time too, within one tick of the clock.
        Files.getFileAttributeView(host.at("/opt/rocm"), BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                .setTimes(FileTime.fromMillis(0), null, null);
    }

    static Stream<Named<Consumer<DiskHost>>> changes() {
        return Stream.of(
                Named.of("a text", host -> host.file("/sys/generation", "2")),
                Named.of("a FIFO in a text's place", host -> host.fifo("/sys/generation")),
                Named.of("a mode", host -> host.mode("/dev/dri/renderD128", 0600)),
                Named.of("a new name", host -> host.file("/dev/dri/renderD129", "")),
                Named.of("a file that appears", host -> host.file("/dev/kfd", "")),
                Named.of("a file that goes", host -> host.without("/opt/rocm-6/lib")),
                Named.of("a link on the way", host -> host.link("/opt/rocm", "/opt/rocm-7")));
    }

    @ParameterizedTest
    @MethodSource("changes")
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void itHoldsUntilSomethingThatWasReadChanges(Consumer<DiskHost> change) {
        var files = new RootedFiles(host.root());
        Trail trail = files.trail().orElseThrow();
        files.text("/sys/generation");
        files.names("/dev/dri", "renderD");
        Stream.of("/dev/dri/renderD128", "/dev/kfd", "/opt/rocm/lib").forEach(files::info);

        host.mode("/var/log", 0600);
        assertThat(trail.holds()).isTrue();

        change.accept(host);
        assertThat(trail.holds()).isFalse();
    }

    @Test
    void aTextIsComparedItselfAsSysfsKeepsNoTimes() throws IOException {
        Trail trail = ofOneText();

        Files.writeString(host.at("/sys/generation"), "2");

        assertThat(trail.holds()).isFalse();
    }

    @Test
    void aReadThatBlocksIsNamed() throws IOException {
        Trail trail = ofOneText();
        host.fifo("/sys/generation");

        var held = CompletableFuture.supplyAsync(trail::holds, task -> new Thread(task).start());

        await().until(() -> trail.checking().equals(Optional.of("/sys/generation")));
        Files.writeString(host.at("/sys/generation"), "1");
        assertThat(held.join()).isTrue();
        assertThat(trail.checking()).isEmpty();
    }

    private Trail ofOneText() {
        var trail = new Trail();
        trail.note("/sys/generation", host.at("/sys/generation"), Trail.Aspect.TEXT);
        return trail;
    }
}
