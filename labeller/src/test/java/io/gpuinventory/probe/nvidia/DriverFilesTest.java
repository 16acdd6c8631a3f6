package io.gpuinventory.probe.nvidia;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverFilesTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/usr/lib64",
                "/lib64",
                "/usr/lib",
                "/usr/lib/x86_64-linux-gnu",
                "/lib/aarch64-linux-gnu",
                "/usr/lib/x86_64-linux-gnu/nvidia/current",
                "/usr/local/nvidia/lib64",
                "/run/nvidia/driver/usr/lib/x86_64-linux-gnu",
                "/run/nvidia/driver/usr/lib64",
                "/home/kubernetes/bin/nvidia/lib64",
                "/usr/local/lib",
                "/usr/local/glibc/usr/lib",
                "/x86_64-bottlerocket-linux-gnu/sys-root/usr/lib/nvidia/tesla",
                "/run/opengl-driver/lib",
                "/usr/lib/wsl/lib",
                "/my/driver/usr/lib64",
                "/my/driver"
            })
    void everyPlatformsFolderIsSearched(String folder) {
        new DiskHost(root).file(folder + "/libnvidia-ml.so.1", "");

        assertThat(library(Optional.empty())).contains(folder + "/libnvidia-ml.so.1");
    }

    @Test
    void ofSeveralTheOneThatMatchesTheModuleWins() {
        new DiskHost(root)
                .file("/usr/lib64/libnvidia-ml.so.1", "")
                .file("/run/nvidia/driver/usr/lib64/libnvidia-ml.so.565.77", "");

        assertThat(library(Optional.of("565.77"))).contains("/run/nvidia/driver/usr/lib64/libnvidia-ml.so.565.77");
    }

    @Test
    void aToolkitsStubIsNeverChosen() {
        new DiskHost(root)
                .file("/usr/local/cuda/lib64/stubs/libnvidia-ml.so", "")
                .link("/usr/lib64/libnvidia-ml.so.1", "/usr/local/cuda/lib64/stubs/libnvidia-ml.so");

        assertThat(library(Optional.empty())).isEmpty();
    }

    @Test
    void onTalosTheLibraryLoadsFromBehindAnAbsoluteLink() {
        var host = new DiskHost(root);
        new StandInDriver(host, "/extensions/nvidia").h200(1);

        Probed.of(host.link("/usr/local/lib/libnvidia-ml.so.1", "/extensions/nvidia/libnvidia-ml.so.1"))
                .hasLabels("usable=true", "arch=sm_90");
    }

    private Optional<String> library(Optional<String> moduleVersion) {
        var files = new RootedFiles(root);
        return new DriverFiles(files, new Attributes(files), "/my/driver")
                .library(DriverFiles.NVML, moduleVersion)
                .map(FileInfo::realPath);
    }
}
