package io.gpuinventory.assess;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Rdma;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From facts to an inventory. Pure: the same facts, previous inventory and policy give the same result. */
public final class Assessment {
    private Assessment() {}

    public static InventoryStatus assess(Facts facts, @Nullable InventoryStatus previous, Policy policy, Instant now) {
        PreviousInventory previousInventory = PreviousInventory.of(previous, facts.host());
        List<ExpectedGpus.ExpectedGpu> expectedGpus = ExpectedGpus.of(facts, previousInventory, policy.expectedGpus());
        var log = new LogVerdicts(facts.log(), previousInventory, policy.clearFaults(), now);
        var findings = new FindingList(policy, previousInventory.previous(), now);
        List<Diagnosis> diagnoses = new ArrayList<>();
        VendorFacts.Software software = VendorFacts.Software.UNKNOWN;
        for (VendorFacts vendor : facts.vendors()) {
            List<ExpectedGpus.ExpectedGpu> members = expectedGpus.stream()
                    .filter(member -> member.vendor() == vendor.vendor())
                    .toList();
            if (!members.isEmpty()) {
                VendorRules rules = VendorRules.of(
                        vendor,
                        members.stream().map(ExpectedGpus.ExpectedGpu::observed).toList(),
                        previousInventory.previous(),
                        policy);
                AdvertisementCheck advertisements = AdvertisementCheck.of(vendor.vendor(), facts, facts.advertised());
                Map<ExpectedGpus.ExpectedGpu, List<LogVerdicts.Logged>> logs = new LinkedHashMap<>();
                members.forEach(member -> logs.put(member, log.ofGpu(member, members.size() == 1)));
                Optional<Instant> firstFault =
                        CudaBlame.firstFault(logs.values().stream().flatMap(List::stream));
                List<GpuVerdict> own = new ArrayList<>();
                logs.forEach((member, logged) -> {
                    findings.backdate(member.gpu().id(), logged);
                    GpuVerdict gpuVerdict = judge(
                            vendor,
                            amended(member, advertisements, firstFault, log.cleared()),
                            rules,
                            advertisements,
                            policy,
                            logged);
                    own.add(gpuVerdict);
                    diagnoses.add(Diagnosis.of(vendor.vendor(), gpuVerdict, logged, now));
                });
                if (!candidates(own).isEmpty()) {
                    List<LogVerdicts.Logged> logged = log.ofVendor(vendor.vendor(), members.size() == 1);
                    findings.backdate(vendor.vendor().id(), logged);
                    logged.forEach(one -> findings.addOfVendor(one.symptom(), vendor.vendor()));
                }
                List<String> described = ids(candidates(own).described());
                software = rules.addSoftware(
                        software,
                        own.stream()
                                .filter(one -> described.contains(one.gpu().id()))
                                .map(GpuVerdict::observed)
                                .toList());
            }
        }
        List<Advertised> advertised = previousInventory.advertised(
                facts, diagnoses.stream().map(Diagnosis::gpu).toList());
        Rdma rdma = diagnoses.isEmpty()
                ? null
                : RdmaAssessment.of(facts.rdma(), previousInventory.previous().rdma(), policy, log.cleared());
        if (rdma != null) {
            Stream.of(RdmaAssessment.degraded(rdma, policy), policy.unknownRdmaPort(rdma.ports()))
                    .flatMap(Optional::stream)
                    .forEach(warning -> findings.addOfHost(warning, Finding.WARNING));
        }
        var status = new InventoryStatus(
                null,
                diagnoses.stream()
                        .map(Diagnosis::gpu)
                        .sorted(Comparator.comparing(Gpu::id))
                        .toList(),
                software.nvidia(),
                software.amd(),
                advertised,
                previousInventory.host(facts.host(), facts.uptime(), now),
                complete(findings, facts, advertised, diagnoses, previousInventory, policy),
                null,
                List.of(),
                List.of(),
                log.position(),
                rdma);
        return InventorySummary.addTo(
                History.addTo(status, previousInventory.previous(), FindingList.date(now)),
                new Condition.Stamp(previousInventory.previous().conditions(), now));
    }

    /** Adds what one look at one GPU cannot know. */
    private static ExpectedGpus.ExpectedGpu amended(
            ExpectedGpus.ExpectedGpu member,
            AdvertisementCheck advertisements,
            Optional<Instant> firstFault,
            boolean cleared) {
        PreviousGpu previousGpu = member.previousGpu();
        ObservedGpu whole = advertisements.withDynamicMig(member.observed(), previousGpu);
        ObservedGpu linked =
                cleared ? GpuAmendments.cleared(whole) : LinkMemory.compared(member.vendor(), whole, previousGpu);
        return new ExpectedGpus.ExpectedGpu(
                member.vendor(),
                firstFault
                        .map(fault -> CudaBlame.explained(linked, previousGpu, fault))
                        .orElse(linked),
                previousGpu);
    }

    private static GpuVerdict judge(
            VendorFacts facts,
            ExpectedGpus.ExpectedGpu member,
            VendorRules rules,
            AdvertisementCheck advertisements,
            Policy policy,
            List<LogVerdicts.Logged> logged) {
        Stream<Symptom> ofAnyVendor = Stream.of(
                        policy.ignored(member.gpu()), advertisements.notAdvertised(member.gpu(), member.previousGpu()))
                .flatMap(Optional::stream);
        return GpuVerdict.of(
                facts,
                member.observed(),
                Stream.concat(rules.symptoms(member.observed(), member.previousGpu()), ofAnyVendor)
                        .toList(),
                logged.stream().map(LogVerdicts.Logged::symptom).toList(),
                member.previousGpu());
    }

    private static List<Finding> complete(
            FindingList findings,
            Facts facts,
            List<Advertised> advertised,
            List<Diagnosis> diagnoses,
            PreviousInventory previousInventory,
            Policy policy) {
        List<GpuVerdict> gpuVerdicts =
                diagnoses.stream().map(Diagnosis::gpuVerdict).toList();
        List<Gpu> gpus = gpuVerdicts.stream().map(GpuVerdict::gpu).toList();
        List<Gpu> candidates = candidates(gpuVerdicts).all();
        List<String> candidateIds = ids(candidates);
        diagnoses.forEach(diagnosis -> findings.addOfGpu(
                diagnosis, candidateIds.contains(diagnosis.gpu().id())));
        for (Vendor vendor : Vendor.values()) {
            if (candidates.stream().anyMatch(gpu -> gpu.madeBy(vendor))) {
                AdvertisementCheck.of(vendor, facts, advertised)
                        .mismatch(gpuVerdicts.stream()
                                .filter(one -> one.gpu().madeBy(vendor))
                                .toList())
                        .ifPresent(mismatch -> findings.addOfVendor(mismatch, vendor));
            }
        }
        List<Symptom> blindSpots = facts.vendors().stream()
                .flatMap(vendor -> blindSpots(vendor, previousInventory))
                .toList();
        blindSpots.forEach(blindSpot -> findings.addOfHost(
                blindSpot,
                gpus.isEmpty()
                                && previousInventory.knownToHaveNoGpu()
                                && blindSpot.reason() != Reason.DRIVER_LIBRARY_MISSING
                        ? Finding.INFO
                        : Finding.WARNING));
        findings.addNotes(Stream.concat(
                facts.notes().stream(), facts.vendors().stream().flatMap(vendor -> vendor.notes().stream())));
        if (!gpus.isEmpty()) {
            findings.addNotes(facts.rdma().notes().stream());
            policy.annotationFaults(gpus).forEach(fault -> findings.addOfHost(fault, Finding.WARNING));
        } else if (blindSpots.isEmpty()) {
            policy.expectedGpus()
                    .filter(count -> count > 0)
                    .ifPresent(count -> findings.addOfHost(ExpectedGpus.shortfall(count, 0), Finding.ERROR));
        }
        return findings.sorted();
    }

    /** Those that are worth a finding of the host. GPUs that are known already wait for a pending driver in silence. */
    private static Stream<Symptom> blindSpots(VendorFacts vendor, PreviousInventory previousInventory) {
        boolean hadGpus = !previousInventory.cards(vendor).isEmpty();
        return vendor.blindSpots().stream()
                .filter(symptom ->
                        hadGpus ? vendor.stage() != VendorFacts.Stage.PENDING : symptom.verdict() != Verdict.TRUE);
    }

    private static Candidates candidates(List<GpuVerdict> gpuVerdicts) {
        return Candidates.among(gpuVerdicts.stream()
                .filter(gpuVerdict -> !gpuVerdict.reserved())
                .map(GpuVerdict::gpu)
                .toList());
    }

    private static List<String> ids(List<Gpu> gpus) {
        return gpus.stream().map(Gpu::id).toList();
    }
}
