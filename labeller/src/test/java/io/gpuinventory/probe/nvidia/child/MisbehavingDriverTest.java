package io.gpuinventory.probe.nvidia.child;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.host.Machine;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MisbehavingDriverTest {
    @TempDir
    Path root;

    private final List<Process> children = new ArrayList<>();
    private final List<File> scratchFolders = new ArrayList<>();

    @Test
    void aCrashNamesItsCallAndLeavesNothingBehind() {
        driver().set("crash", "nvmlDeviceGetName");

        assertThat(probe(Duration.ofSeconds(60))
                        .hasFindings("ProbeFailed Warning")
                        .finding()
                        .message())
                .contains("crashed in nvmlDeviceGetName/0");
        nothingIsLeft();
    }

    @Test
    void aHangIsCutShortAndWhatCameBeforeItIsKept() {
        StandInDriver driver = driver();
        driver.set("hang", "cuInit");

        Probed probed = probe(Duration.ofMillis(100), () -> driver.starts().contains("cuInit"))
                .hasLabels("usable=unknown", "nvidia.arch=sm_90")
                .hasFindings("ProbeFailed Warning");

        assertThat(probed.finding().message()).contains("hung", "in cuInit");
        nothingIsLeft();
    }

    @Test
    void whatADriverPrintsIsIgnored() {
        driver().set("chatter", 1);

        probe(Duration.ofSeconds(60)).hasLabels("usable=true").hasFindings();
        nothingIsLeft();
    }

    @Test
    void aChildThatCannotBeKilledIsNotJoinedByAnother() {
        var stuck = new Unkillable();
        var starts = new AtomicInteger();
        var driver = new ChildDriver(root, Duration.ofMillis(1), command -> {
            starts.incrementAndGet();
            return stuck;
        });
        var request = new NvidiaDriver.Request(null, null, null, true);

        assertThat(driver.ask(request).interruption()).contains("hung");
        assertThat(driver.ask(request).interruption()).contains("cannot be killed");
        assertThat(starts).hasValue(1);

        stuck.alive = false;
        driver.ask(request);
        assertThat(starts).hasValue(2);
    }

    private StandInDriver driver() {
        return new StandInDriver(new DiskHost(root)).h200(1);
    }

    private Probed probe(Duration deadline) {
        return probe(deadline, () -> true);
    }

    /** @param started holds the deadline back, so that a slow machine does not spend it on the child's start */
    private Probed probe(Duration deadline, Callable<Boolean> started) {
        var driver = new ChildDriver(root, deadline, command -> {
            scratchFolders.add(command.directory());
            children.add(command.start());
            await().atMost(Duration.ofSeconds(50)).until(started);
            return children.get(children.size() - 1);
        });
        return Probed.of(new Machine(() -> new RootedFiles(root), Map.of(), driver), Probed.LENIENT);
    }

    private void nothingIsLeft() {
        assertThat(children)
                .singleElement()
                .satisfies(child -> assertThat(Path.of("/proc/" + child.pid())).doesNotExist());
        assertThat(scratchFolders)
                .singleElement()
                .satisfies(folder -> assertThat(folder).doesNotExist());
    }

    /** A process in uninterruptible sleep, which a test cannot make for real. */
    private static final class Unkillable extends Process {
        volatile boolean alive = true;

        @Override
        public int exitValue() {
            if (alive) {
                throw new IllegalThreadStateException();
            }
            return 137;
        }

        @Override
        public CompletableFuture<Process> onExit() {
            return new CompletableFuture<>();
        }

        @Override
        public Stream<ProcessHandle> descendants() {
            return Stream.empty();
        }

        @Override
        public OutputStream getOutputStream() {
            return OutputStream.nullOutputStream();
        }

        @Override
        public InputStream getInputStream() {
            return InputStream.nullInputStream();
        }

        @Override
        public InputStream getErrorStream() {
            return InputStream.nullInputStream();
        }

        @Override
        public int waitFor() {
            throw new AssertionError("this would wait for ever");
        }

        @Override
        public void destroy() {}
    }
}
