package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.LibraryFolders;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What NVIDIA's kernel module and its installation show in the file system. */
final class DriverFiles {
    static final String NVML = "libnvidia-ml.so";
    static final String CUDA = "libcuda.so";

    private static final String PROC = "/proc/driver/nvidia";
    private static final Pattern MODULE_VERSION =
            Pattern.compile("Kernel Module.*?\\b([0-9]{1,4}\\.[0-9]{1,4}(\\.[0-9]{1,4})?)\\b");
    /** The host itself, NVIDIA's GPU Operator, and GKE. */
    private static final List<String> ROOTS = List.of("", "/run/nvidia/driver", "/home/kubernetes/bin/nvidia");
    /** The module, and the devices of WSL and Jetson, which have none of its files. */
    private static final List<String> SIGNS_OF_A_DRIVER =
            List.of(PROC, "/sys/module/nvidia", "/dev/nvidiactl", "/dev/dxg", "/dev/nvgpu", "/dev/nvhost-gpu");

    private static final List<String> FOLDERS = Stream.of(
                    LibraryFolders.DISTRIBUTION.stream(),
                    LibraryFolders.PROCESSORS.stream()
                            .flatMap(cpu -> Stream.of(
                                    "/usr/lib/" + cpu + "-linux-gnu/nvidia/current",
                                    "/lib/" + cpu + "-linux-gnu/nvidia/current",
                                    "/" + cpu + "-bottlerocket-linux-gnu/sys-root/usr/lib/nvidia/tesla")),
                    Stream.of(
                            "/usr/local/nvidia/lib64",
                            "/usr/local/lib",
                            "/usr/local/glibc/usr/lib",
                            "/run/opengl-driver/lib",
                            "/usr/lib/wsl/lib",
                            "/usr/lib/aarch64-linux-gnu/nvidia",
                            "/usr/lib/aarch64-linux-gnu/tegra",
                            "/lib"))
            .flatMap(folders -> folders)
            .toList();

    /** A GPU as the module lists it, which it does even for those that a container cannot open. */
    record ListedGpu(
            PciAddress address,
            @Nullable String model,
            @Nullable String uuid,
            boolean excluded) {}

    private final HostFiles files;
    private final Attributes read;
    private final List<String> roots;

    DriverFiles(HostFiles files, Attributes read, @Nullable String driverRoot) {
        this.files = files;
        this.read = read;
        roots = Stream.concat(Stream.ofNullable(driverRoot), ROOTS.stream()).toList();
    }

    boolean driverLoaded() {
        return SIGNS_OF_A_DRIVER.stream().anyMatch(path -> read.info(path).isPresent());
    }

    Optional<String> moduleVersion() {
        return read.line(PROC + "/version")
                .map(MODULE_VERSION::matcher)
                .filter(Matcher::find)
                .map(found -> found.group(1))
                .or(() -> read.line("/sys/module/nvidia/version"));
    }

    List<ListedGpu> listedGpus() {
        return read.names(PROC + "/gpus", "").stream()
                .flatMap(name -> PciAddress.parse(name)
                        .map(address -> {
                            String information = read.attempt(() -> files.text(PROC + "/gpus/" + name + "/information"))
                                    .orElse("");
                            return new ListedGpu(
                                    address,
                                    field(information, "Model")
                                            .filter(model -> !model.equals("Unknown"))
                                            .orElse(null),
                                    // The module prints question marks for a GPU that nothing has opened yet.
                                    field(information, "GPU UUID")
                                            .filter(uuid -> !uuid.contains("?"))
                                            .orElse(null),
                                    field(information, "GPU Excluded")
                                            .filter("Yes"::equals)
                                            .isPresent());
                        })
                        .stream())
                .toList();
    }

    /** Of several, the one that matches the loaded module. Never a toolkit's stub or compatibility copy. */
    Optional<FileInfo> library(String name, Optional<String> moduleVersion) {
        List<String> folders = roots.stream()
                .filter(root -> root.isEmpty() || read.info(root).isPresent())
                .flatMap(root -> Stream.concat(
                        root.isEmpty() ? Stream.empty() : Stream.of(root),
                        FOLDERS.stream().map(folder -> root + folder)))
                .toList();
        return Stream.concat(moduleVersion.stream(), Stream.of("1"))
                .flatMap(version -> folders.stream().map(folder -> folder + "/" + name + "." + version))
                .flatMap(path -> read.info(path).stream())
                .filter(library -> !library.directory() && !library.realPath().matches(".*/(stubs|compat)/.*"))
                .findFirst();
    }

    Optional<FileInfo> controlDevice() {
        return roots.stream()
                .flatMap(root -> read.info(root + "/dev/nvidiactl").stream())
                .findFirst();
    }

    String placesTried() {
        return "the library folders ("
                + String.join(
                        ", ",
                        FOLDERS.stream()
                                .filter(folder -> read.info(folder).isPresent())
                                .toList()) + ") under "
                + roots.stream().map(root -> root.isEmpty() ? "/" : root).collect(joining(", "))
                + ", and the loader's path";
    }

    /** Leaves out each GPU's information file: reading that one can wake the GPU. */
    List<Object> fingerprint() {
        Optional<String> version = moduleVersion();
        List<List<String>> migInstances = read.paths(PROC + "/capabilities", "gpu").stream()
                .flatMap(gpu -> read.paths(gpu + "/mig", "gi").stream())
                .map(instance -> read.paths(instance, "ci"))
                .toList();
        return List.of(
                version,
                read.names(PROC + "/gpus", ""),
                migInstances,
                library(NVML, version),
                library(CUDA, version),
                controlDevice().map(device -> List.of(device.realPath(), device.uid(), device.gid(), device.mode())),
                read.info("/dev/nvidia-uvm").isPresent());
    }

    private static Optional<String> field(String information, String key) {
        return information
                .lines()
                .filter(line -> line.startsWith(key + ":"))
                .findFirst()
                .flatMap(line -> DriverText.clean(line.substring(key.length() + 1)));
    }
}
