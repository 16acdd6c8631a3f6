package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.probe.pci.Fingerprinter;
import io.gpuinventory.probe.pci.PciBus;
import io.gpuinventory.probe.pci.PciGpu;
import io.gpuinventory.probe.pci.PciHealth;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** NVIDIA's GPUs, from the PCI bus, the module's files, NVML and libcuda. */
public final class NvidiaProbe implements VendorProbe {
    private final Machine machine;
    private final @Nullable String driverRoot;
    private final PciBus bus = new PciBus(Vendor.NVIDIA);
    private final Fingerprinter fingerprinter;
    private final CachingDriver cachingDriver;
    private final NvmlHealth health = new NvmlHealth();
    private final PciHealth pciHealth;
    private final Ticker ticker;
    private final LongSupplier loggedFaults;
    private long knownFaults;
    private Deadline settled;

    /**
     * @param driverRoot a folder on the host to search first
     * @param loggedFaults grows with each fault in the kernel log, after which no earlier answer of the driver holds
     */
    public NvidiaProbe(Machine machine, @Nullable String driverRoot, Ticker ticker, LongSupplier loggedFaults) {
        this.machine = machine;
        this.driverRoot = driverRoot;
        this.ticker = ticker;
        this.loggedFaults = loggedFaults;
        settled = ticker.in(Duration.ZERO);
        cachingDriver = new CachingDriver(machine.nvidiaDriver(), ticker);
        pciHealth = new PciHealth(ticker);
        fingerprinter = new Fingerprinter(machine.files(), bus, this::fingerprint);
    }

    @Override
    public Vendor vendor() {
        return Vendor.NVIDIA;
    }

    @Override
    public Object fingerprint() {
        return List.of(fingerprinter.take(), loggedFaults.getAsLong());
    }

    private Object fingerprint(HostFiles files, Map<String, String> onBus) {
        var driver = new DriverFiles(files, new Attributes(files), driverRoot);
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
        PciBus.BusScan scan = bus.scan(files);
        Object fingerprint = List.of(fingerprint(), faultsHaveSettled());
        Optional<CachingDriver.Answers> remembered =
                allAsleep(scan, read) ? cachingDriver.beforeSleep(fingerprint) : Optional.empty();
        List<DriverFiles.ListedGpu> listed = remembered
                .map(CachingDriver.Answers::listed)
                .orElseGet(() -> driver.listedGpus().stream()
                        .filter(gpu -> !scan.functions().containsKey(gpu.address()))
                        .toList());
        Optional<String> moduleVersion = driver.moduleVersion();
        var gpus = new NvidiaGpus(
                scan.gpus().values(), listed, read, card -> new DriverChoice(card, moduleVersion, driver.openModule()));
        boolean loaded =
                driver.driverLoaded() || scan.gpus().values().stream().anyMatch(gpu -> gpu.boundTo(Vendor.NVIDIA));
        // As root, starting NVML loads the module. So a library alone is a reason to ask only where there is no bus.
        boolean needsDriver = !gpus.noneIsTheDrivers() && (loaded || (!scan.visible() && driver.hasLibrary()));

        Duration askedAt = ticker.now();
        DriverReplies replies = DriverReplies.NONE;
        Optional<Symptom> ofDriver = Optional.empty();
        if (needsDriver && mayAsk) {
            DriverInstallation installed = driver.installation();
            CachingDriver.Answers answers =
                    remembered.orElseGet(() -> cachingDriver.ask(installed, fingerprint, listed));
            replies = answers.replies();
            askedAt = answers.askedAt();
            ofDriver = DriverErrors.ofDriver(replies, installed);
            gpus.add(replies);
        } else if (needsDriver) {
            ofDriver = Optional.of(VendorFacts.NOT_ASKED_YET);
        }
        Collection<GpuDraft> drafts = gpus.finish(ofDriver);
        if (needsDriver && mayAsk) {
            health.describe(gpus.devices(), askedAt, read.uptime());
            if (remembered.isEmpty()
                    && drafts.stream()
                            .map(GpuDraft::observed)
                            .filter(ObservedGpu::driven)
                            .allMatch(NvidiaProbe::maySleep)) {
                cachingDriver.wasHealthy(fingerprint, new CachingDriver.Answers(listed, replies, askedAt));
            }
        }
        pciHealth.describe(scan, drafts, read);
        List<ObservedGpu> observed = drafts.stream().map(GpuDraft::observed).toList();

        List<Symptom> blindSpots = new ArrayList<>(scan.blindSpots());
        gpus.unplacedFailure().ifPresent(blindSpots::add);
        // Without the bus or the module's list, only the driver could have told.
        boolean onABus = moduleVersion.isPresent() && !driver.jetson();
        boolean unlisted = scan.gpus().isEmpty() && (onABus ? !scan.visible() : loaded);
        ofDriver.filter(symptom -> unlisted && symptom.verdict() != Verdict.TRUE)
                .map(symptom -> asBlindSpot(symptom, driver))
                .ifPresent(blindSpots::add);

        var software = observed.isEmpty() ? VendorFacts.Software.UNKNOWN : software(read, replies, moduleVersion);
        var stage = needsDriver && !mayAsk ? VendorFacts.Stage.PENDING : VendorFacts.Stage.FRESH;
        return new VendorFacts(
                Vendor.NVIDIA, observed, software, blindSpots, read.notes(), stage, scan.functionIds(), false);
    }

    /** What the driver says just after a fault cannot end it, and so must not be remembered for minutes. */
    private boolean faultsHaveSettled() {
        long faults = loggedFaults.getAsLong();
        if (faults != knownFaults) {
            knownFaults = faults;
            settled = ticker.in(LogFacts.SETTLING);
        }
        return settled.passed();
    }

    /** A warning that only a reset ends is no reason to wake a card each minute. */
    private static boolean maySleep(ObservedGpu gpu) {
        return gpu.vitals().suspicions().isEmpty()
                && gpu.symptoms().stream()
                        .allMatch(symptom -> symptom.verdict() == Verdict.TRUE
                                && symptom.reason() != Reason.THROTTLED
                                && symptom.source() != Source.NVML_CALLS);
    }

    private static boolean allAsleep(PciBus.BusScan scan, Attributes read) {
        List<PciGpu> driven = scan.gpus().values().stream()
                .filter(gpu -> gpu.boundTo(Vendor.NVIDIA))
                .toList();
        return !driven.isEmpty() && driven.stream().allMatch(gpu -> gpu.asleep(read));
    }

    private static Symptom asBlindSpot(Symptom ofDriver, DriverFiles driver) {
        if (ofDriver.reason() == Reason.DRIVER_LIBRARY_MISSING && driver.couldBeAnyVendor()) {
            return ofDriver.tolerable();
        }
        return ofDriver.verdict() == Verdict.UNKNOWN
                ? ofDriver
                : new Symptom(Reason.PROBE_FAILED, ofDriver.message()).withRemedy(ofDriver.remedy());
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
