package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.LibraryFolders;
import io.gpuinventory.probe.LoaderConfig;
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

    private static final List<String> SIGNS_OF_THE_MODULE = List.of(PROC, "/sys/module/nvidia", "/dev/nvidiactl");
    private static final List<String> SIGNS_OF_A_JETSON = List.of("/dev/nvgpu", "/dev/nvhost-gpu");

    /** WSL has it whatever the vendor. */
    private static final String WSL_DEVICE = "/dev/dxg";

    private static final Pattern NOT_THE_DRIVERS = Pattern.compile(".*/(stubs|compat)(/.*)?");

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
            @Nullable String deviceMinor,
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
        return hasAny(SIGNS_OF_THE_MODULE) || jetson() || hasAny(List.of(WSL_DEVICE));
    }

    /** Its GPU is on no bus, and its module does not list it. */
    boolean jetson() {
        return hasAny(SIGNS_OF_A_JETSON);
    }

    /** Whether all that we see would be there with another vendor's GPU too. */
    boolean couldBeAnyVendor() {
        return !hasAny(SIGNS_OF_THE_MODULE) && !jetson() && !hasLibrary();
    }

    boolean hasLibrary() {
        return Stream.of(NVML, CUDA)
                .anyMatch(name -> library(name, Optional.empty()).isPresent());
    }

    /** Empty where no module is loaded. */
    Optional<Boolean> openModule() {
        return read.line(PROC + "/version").map(line -> line.contains("Open Kernel Module"));
    }

    DriverInstallation installation() {
        Optional<String> version = moduleVersion();
        Optional<FileInfo> nvml = library(NVML, version);
        Optional<FileInfo> cuda = library(CUDA, version);
        Stream<String> beside = Stream.of(nvml, cuda)
                .flatMap(Optional::stream)
                .map(library ->
                        library.realPath().substring(0, library.realPath().lastIndexOf('/')));
        List<String> folders =
                Stream.concat(beside, configuredFolders()).distinct().toList();
        return new DriverInstallation(
                version,
                nvml,
                cuda,
                controlDevice(),
                folders,
                read.info("/sys/module/nvidia_vgpu_vfio").isPresent(),
                this::placesTried);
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
                                    field(information, "Device Minor").orElse(null),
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
        return libraryIn(folders, name, moduleVersion)
                .or(() -> libraryIn(configuredFolders().toList(), name, moduleVersion));
    }

    private Optional<FileInfo> libraryIn(List<String> folders, String name, Optional<String> moduleVersion) {
        return Stream.concat(moduleVersion.stream(), Stream.of("1"))
                .flatMap(version -> folders.stream().map(folder -> folder + "/" + name + "." + version))
                .flatMap(path -> read.info(path).stream())
                .filter(library -> !library.directory()
                        && !NOT_THE_DRIVERS.matcher(library.realPath()).matches())
                .findFirst();
    }

    private Stream<String> configuredFolders() {
        return LoaderConfig.folders(read).stream()
                .flatMap(folder -> read.info(folder).stream())
                .map(FileInfo::realPath)
                .filter(folder -> !NOT_THE_DRIVERS.matcher(folder).matches());
    }

    private boolean hasAny(List<String> paths) {
        return paths.stream().anyMatch(path -> read.info(path).isPresent());
    }

    private Optional<FileInfo> controlDevice() {
        return roots.stream()
                .flatMap(root -> read.info(root + "/dev/nvidiactl").stream())
                .findFirst();
    }

    private String placesTried() {
        return "the library folders ("
                + String.join(
                        ", ",
                        FOLDERS.stream()
                                .filter(folder -> read.info(folder).isPresent())
                                .toList()) + ") under "
                + roots.stream().map(root -> root.isEmpty() ? "/" : root).collect(joining(", "))
                + ", those of ld.so.conf, and the loader's path";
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
