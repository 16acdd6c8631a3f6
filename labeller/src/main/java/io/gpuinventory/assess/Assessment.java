package io.gpuinventory.assess;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From facts to an inventory. Pure: the same facts, previous inventory and policy give the same result. */
public final class Assessment {
    private Assessment() {}

    public static InventoryStatus assess(Facts facts, @Nullable InventoryStatus previous, Policy policy, Instant now) {
        Recall recall = Recall.of(previous, facts.host());
        List<Judgement> judgements = new ArrayList<>();
        NvidiaSoftware nvidia = null;
        AmdSoftware amd = null;
        for (VendorFacts vendor : facts.vendors()) {
            List<ObservedGpu> gpus = recall.gpus(vendor);
            VendorFacts.Software software = withSelectedToolkit(recall.software(vendor, gpus));
            var rules = new Rules(vendor.vendor(), gpus, software, facts.advertised(), policy);
            List<Judgement> own = gpus.stream()
                    .map(gpu -> Judgement.of(vendor, gpu, rules.apply(gpu), recall))
                    .toList();
            judgements.addAll(own);
            nvidia = software.nvidia() != null ? software.nvidia() : nvidia;
            amd = software.amd() != null ? withRenderAccess(software.amd(), own) : amd;
        }
        List<Gpu> gpus = judgements.stream()
                .map(Judgement::gpu)
                .sorted(Comparator.comparing(Gpu::id))
                .toList();

        var findings = new FindingList(policy.nodeName());
        List<Gpu> candidates = candidates(judgements).all();
        for (Judgement judgement : judgements) {
            findings.addOfGpu(judgement, candidates.contains(judgement.gpu()), nvidia);
        }
        facts.vendors().stream()
                .flatMap(vendor -> blindSpots(vendor, recall))
                .forEach(blindSpot -> findings.addOfHost(
                        blindSpot, gpus.isEmpty() && recall.knownToHaveNoGpu() ? Finding.INFO : Finding.WARNING));
        findings.addNotes(Stream.concat(
                facts.notes().stream(), facts.vendors().stream().flatMap(vendor -> vendor.notes().stream())));
        if (!gpus.isEmpty()) {
            policy.annotationFaults(gpus).forEach(fault -> findings.addOfHost(fault, Finding.WARNING));
        }
        var status = new InventoryStatus(
                null,
                gpus,
                nvidia,
                amd,
                recall.advertised(facts.advertised()),
                recall.host(facts.host()),
                findings.sorted(),
                null,
                List.of());
        return Outcome.addTo(status, new Condition.Stamp(recall.previous().conditions(), now));
    }

    /** WSL has /dev/dxg whatever the vendor, so a missing library alone is no sign of an NVIDIA GPU. */
    private static Stream<Symptom> blindSpots(VendorFacts vendor, Recall recall) {
        boolean hadGpus = !recall.previous().gpusOf(vendor.vendor()).isEmpty();
        return vendor.blindSpots().stream()
                .filter(symptom -> hadGpus
                        ? vendor.stage() != VendorFacts.Stage.PENDING
                        : symptom.reason() != Reason.DRIVER_LIBRARY_MISSING);
    }

    private static Candidates candidates(List<Judgement> judgements) {
        return Candidates.among(judgements.stream()
                .filter(judgement -> !judgement.reserved())
                .map(Judgement::gpu)
                .toList());
    }

    /** The newest whose major version the driver runs; of equals, the one found first. */
    private static VendorFacts.Software withSelectedToolkit(VendorFacts.Software software) {
        NvidiaSoftware nvidia = software.nvidia();
        if (nvidia == null) {
            return software;
        }
        ToIntFunction<CudaToolkit> level = toolkit -> Optional.ofNullable(toolkit.version())
                .flatMap(CudaVersion::parse)
                .map(CudaVersion::level)
                .orElse(0);
        Optional<CudaToolkit> selected = nvidia.cuda()
                .flatMap(driver -> nvidia.toolkits().stream()
                        .filter(toolkit -> level.applyAsInt(toolkit) / 1000 <= driver.major())
                        .max(Comparator.comparingInt(level)));
        List<CudaToolkit> toolkits = nvidia.toolkits().stream()
                .map(toolkit ->
                        new CudaToolkit(toolkit.version(), toolkit.path(), selected.equals(Optional.of(toolkit))))
                .toList();
        return new VendorFacts.Software(
                new NvidiaSoftware(nvidia.driverVersion(), nvidia.cudaVersion(), toolkits), null, null);
    }

    private static AmdSoftware withRenderAccess(AmdSoftware amd, List<Judgement> own) {
        List<Gpu> described = candidates(own).described();
        return RenderAccess.of(own.stream()
                        .filter(judgement -> described.contains(judgement.gpu()))
                        .flatMap(judgement -> judgement.observed().devices().stream())
                        .toList())
                .map(access -> new AmdSoftware(amd.driverVersion(), amd.hostRocm(), access.who(), access.gids()))
                .orElse(amd);
    }
}
