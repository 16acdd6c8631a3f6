package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.probe.pci.PciBus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NVIDIA's GPUs, from the PCI bus, the module's files, NVML and libcuda. */
public final class NvidiaProbe implements VendorProbe {
    private static final Symptom NOT_ASKED_YET =
            new Symptom(Reason.PROBE_FAILED, "The NVIDIA driver has not answered yet.");

    /** libcuda's answers while it starts, and the state of the driver in which it gave them. */
    private record CudaMemo(
            Object fingerprint,
            Map<String, DriverReplies.Reply> nvmlIdentity,
            Map<String, DriverReplies.Reply> calls) {}

    private final Machine machine;
    private final @Nullable String driverRoot;
    private final PciBus bus = new PciBus(Vendor.NVIDIA);
    private @Nullable CudaMemo cudaMemo;

    /** @param driverRoot a folder on the host to search first */
    public NvidiaProbe(Machine machine, @Nullable String driverRoot) {
        this.machine = machine;
        this.driverRoot = driverRoot;
    }

    @Override
    public Vendor vendor() {
        return Vendor.NVIDIA;
    }

    @Override
    public Object fingerprint() {
        HostFiles files = machine.files().get();
        var driver = new DriverFiles(files, new Attributes(files), driverRoot);
        Map<String, String> onBus = bus.fingerprint(files);
        return List.of(
                onBus,
                driver.driverLoaded() || onBus.containsValue(Vendor.NVIDIA.module())
                        ? driver.fingerprint()
                        : List.of());
    }

    @Override
    public VendorFacts probe() {
        return look(true);
    }

    @Override
    public VendorFacts glance() {
        return look(false);
    }

    private VendorFacts look(boolean mayAsk) {
        HostFiles files = machine.files().get();
        var read = new Attributes(files);
        var driver = new DriverFiles(files, read, driverRoot);
        PciBus.Census census = bus.census(files);
        var gpus = new NvidiaGpus(census.gpus().values(), driver.listedGpus(), read);
        Optional<String> moduleVersion = driver.moduleVersion();
        boolean loaded =
                driver.driverLoaded() || census.gpus().values().stream().anyMatch(gpu -> gpu.boundTo(Vendor.NVIDIA));
        // As root, starting NVML loads the module. So a library alone is a reason to ask only where there is no bus to
        // see.
        boolean needsDriver = !gpus.allExcused() && (loaded || (!census.visible() && hasLibrary(driver)));

        DriverReplies replies = DriverReplies.NONE;
        Optional<Symptom> ofDriver = Optional.empty();
        if (needsDriver && mayAsk) {
            Optional<FileInfo> nvml = driver.library(DriverFiles.NVML, moduleVersion);
            Optional<FileInfo> cuda = driver.library(DriverFiles.CUDA, moduleVersion);
            DriverReplies answers = ask(nvml, cuda, driver.controlDevice());
            String versions = Stream.concat(
                            moduleVersion.map(version -> "module " + version).stream(),
                            Stream.of(nvml, cuda).flatMap(Optional::stream).map(FileInfo::name))
                    .collect(joining(", "));
            ofDriver = DriverErrors.ofDriver(
                    answers, versions, () -> noLibrary(driver, answers, nvml.isPresent(), cuda.isPresent()));
            gpus.add(answers);
            replies = answers;
        } else if (needsDriver) {
            ofDriver = Optional.of(NOT_ASKED_YET);
        }

        List<ObservedGpu> observed = gpus.finish(ofDriver);
        List<Symptom> blindSpots = new ArrayList<>(census.blindSpots());
        gpus.unplacedFailure().ifPresent(blindSpots::add);
        // Without the bus or the module's list, only the driver could have told.
        boolean unlisted = census.gpus().isEmpty() && (moduleVersion.isPresent() ? !census.visible() : loaded);
        ofDriver.filter(symptom -> unlisted)
                .map(symptom -> symptom.verdict() == Verdict.UNKNOWN
                        ? symptom
                        : new Symptom(Reason.PROBE_FAILED, symptom.message()).withRemedy(symptom.remedy()))
                .ifPresent(blindSpots::add);
        var software = observed.isEmpty() ? VendorFacts.Software.UNKNOWN : software(read, replies, moduleVersion);
        var stage = needsDriver && !mayAsk ? VendorFacts.Stage.PENDING : VendorFacts.Stage.FRESH;
        return new VendorFacts(Vendor.NVIDIA, observed, software, blindSpots, read.notes(), stage);
    }

    /** cuInit takes time and GPU memory, so libcuda is asked only when something has changed, or while it fails. */
    private DriverReplies ask(Optional<FileInfo> nvml, Optional<FileInfo> cuda, Optional<FileInfo> controlDevice) {
        Function<Boolean, DriverReplies> driver = withCuda -> machine.nvidiaDriver()
                .ask(new NvidiaDriver.Request(
                        nvml.map(FileInfo::realPath).orElse(null),
                        cuda.map(FileInfo::realPath).orElse(null),
                        controlDevice.map(FileInfo::realPath).orElse(null),
                        withCuda));
        Object fingerprint = fingerprint();
        CudaMemo memo = cudaMemo;
        cudaMemo = null;
        if (memo != null && memo.fingerprint().equals(fingerprint)) {
            DriverReplies replies = driver.apply(false);
            if (replies.interruption() != null) {
                return replies;
            }
            if (nvmlIdentity(replies).equals(memo.nvmlIdentity())) {
                cudaMemo = memo;
                var calls = new TreeMap<>(replies.calls());
                calls.putAll(memo.calls());
                return new DriverReplies(calls, null);
            }
        }
        DriverReplies replies = driver.apply(true);
        if (replies.interruption() == null && replies.succeeded("cuInit")) {
            cudaMemo = new CudaMemo(fingerprint, nvmlIdentity(replies), select(replies, "cu.*"));
        }
        return replies;
    }

    private static Map<String, DriverReplies.Reply> nvmlIdentity(DriverReplies replies) {
        return select(replies, "nvml(Init|SystemGetDriverVersion|DeviceGet(HandleByIndex|UUID|MigMode)).*");
    }

    private static Map<String, DriverReplies.Reply> select(DriverReplies replies, String keys) {
        Predicate<String> wanted = Pattern.compile(keys).asMatchPredicate();
        return replies.calls().entrySet().stream()
                .filter(call -> wanted.test(call.getKey()))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static boolean hasLibrary(DriverFiles driver) {
        return Stream.of(DriverFiles.NVML, DriverFiles.CUDA)
                .anyMatch(name -> driver.library(name, Optional.empty()).isPresent());
    }

    private static Symptom noLibrary(DriverFiles driver, DriverReplies replies, boolean nvmlFound, boolean cudaFound) {
        DriverReplies.Reply loading = replies.calls().get(nvmlFound ? "dlopen/nvml" : "dlopen/cuda");
        return new Symptom(
                Reason.DRIVER_LIBRARY_MISSING,
                (nvmlFound || cudaFound) && loading != null && loading.code() != 0
                        ? "The module is loaded, but its library does not load: " + loading.value()
                        : "The module is loaded, but neither libnvidia-ml.so.1 nor libcuda.so.1 is in "
                                + driver.placesTried() + ".");
    }

    private VendorFacts.Software software(Attributes read, DriverReplies replies, Optional<String> moduleVersion) {
        // A libcuda that does not start may be a stub or belong to another driver.
        Optional<Long> cudaLevel = replies.number("nvmlSystemGetCudaDriverVersion")
                .or(() -> replies.number("cuDriverGetVersion").filter(level -> replies.succeeded("cuInit")));
        var nvidia = new NvidiaSoftware(
                replies.text("nvmlSystemGetDriverVersion")
                        .flatMap(DriverText::clean)
                        .or(() -> moduleVersion)
                        .orElse(null),
                cudaLevel
                        .flatMap(CudaVersion::ofLevel)
                        .map(CudaVersion::toString)
                        .orElse(null),
                CudaToolkits.find(read, machine.foldersNamedBy(Machine.CUDA_VARIABLES)));
        return new VendorFacts.Software(nvidia, null, null);
    }
}
