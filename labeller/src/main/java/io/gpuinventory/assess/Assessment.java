package io.gpuinventory.assess;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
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
        Recall recall = Recall.of(previous, facts.host());
        List<Roster.Member> roster = Roster.of(facts, recall, policy.expectedGpus());
        var log = new LogVerdicts(facts.log(), recall, policy.clearFaults(), now);
        var findings = new FindingList(policy, recall.previous(), now);
        List<Diagnosis> diagnoses = new ArrayList<>();
        VendorFacts.Software software = VendorFacts.Software.UNKNOWN;
        for (VendorFacts vendor : facts.vendors()) {
            List<Roster.Member> members = roster.stream()
                    .filter(member -> member.vendor() == vendor.vendor())
                    .toList();
            if (!members.isEmpty()) {
                VendorRules rules = VendorRules.of(
                        vendor, members.stream().map(Roster.Member::observed).toList(), recall.previous(), policy);
                Offering offering = Offering.of(vendor.vendor(), facts, facts.advertised());
                Map<Roster.Member, List<LogVerdicts.Logged>> logs = new LinkedHashMap<>();
                members.forEach(member -> logs.put(member, log.ofGpu(member, members.size() == 1)));
                Optional<Instant> firstFault =
                        CudaBlame.firstFault(logs.values().stream().flatMap(List::stream));
                List<Judgement> own = new ArrayList<>();
                logs.forEach((member, logged) -> {
                    findings.backdate(member.gpu().id(), logged);
                    Judgement judgement = judge(
                            vendor,
                            amended(member, offering, firstFault, log.cleared()),
                            rules,
                            offering,
                            policy,
                            logged);
                    own.add(judgement);
                    diagnoses.add(Diagnosis.of(vendor.vendor(), judgement, logged, now));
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
                                .map(Judgement::observed)
                                .toList());
            }
        }
        List<Advertised> advertised =
                recall.advertised(facts, diagnoses.stream().map(Diagnosis::gpu).toList());
        var status = new InventoryStatus(
                null,
                diagnoses.stream()
                        .map(Diagnosis::gpu)
                        .sorted(Comparator.comparing(Gpu::id))
                        .toList(),
                software.nvidia(),
                software.amd(),
                advertised,
                recall.host(facts.host(), facts.uptime(), now),
                complete(findings, facts, advertised, diagnoses, recall, policy),
                null,
                List.of(),
                List.of(),
                log.position());
        return Outcome.addTo(
                History.addTo(status, recall.previous(), FindingList.date(now)),
                new Condition.Stamp(recall.previous().conditions(), now));
    }

    /** Adds what one look at one GPU cannot know. */
    private static Roster.Member amended(
            Roster.Member member, Offering offering, Optional<Instant> firstFault, boolean cleared) {
        Past past = member.past();
        ObservedGpu whole = offering.withDynamicMig(member.observed(), past);
        ObservedGpu linked = cleared ? Amended.cleared(whole) : LinkMemory.compared(member.vendor(), whole, past);
        return new Roster.Member(
                member.vendor(),
                firstFault
                        .map(fault -> CudaBlame.explained(linked, past, fault))
                        .orElse(linked),
                past);
    }

    private static Judgement judge(
            VendorFacts facts,
            Roster.Member member,
            VendorRules rules,
            Offering offering,
            Policy policy,
            List<LogVerdicts.Logged> logged) {
        Stream<Symptom> ofAnyVendor = Stream.of(
                        policy.ignored(member.gpu()), offering.notAdvertised(member.gpu(), member.past()))
                .flatMap(Optional::stream);
        return Judgement.of(
                facts,
                member.observed(),
                Stream.concat(rules.symptoms(member.observed(), member.past()), ofAnyVendor)
                        .toList(),
                logged.stream().map(LogVerdicts.Logged::symptom).toList(),
                member.past());
    }

    private static List<Finding> complete(
            FindingList findings,
            Facts facts,
            List<Advertised> advertised,
            List<Diagnosis> diagnoses,
            Recall recall,
            Policy policy) {
        List<Judgement> judgements =
                diagnoses.stream().map(Diagnosis::judgement).toList();
        List<Gpu> gpus = judgements.stream().map(Judgement::gpu).toList();
        List<Gpu> candidates = candidates(judgements).all();
        List<String> candidateIds = ids(candidates);
        diagnoses.forEach(diagnosis -> findings.addOfGpu(
                diagnosis, candidateIds.contains(diagnosis.gpu().id())));
        for (Vendor vendor : Vendor.values()) {
            if (candidates.stream().anyMatch(gpu -> gpu.madeBy(vendor))) {
                Offering.of(vendor, facts, advertised)
                        .mismatch(judgements.stream()
                                .filter(one -> one.gpu().madeBy(vendor))
                                .toList())
                        .ifPresent(mismatch -> findings.addOfVendor(mismatch, vendor));
            }
        }
        List<Symptom> blindSpots = facts.vendors().stream()
                .flatMap(vendor -> blindSpots(vendor, recall))
                .toList();
        blindSpots.forEach(blindSpot -> findings.addOfHost(
                blindSpot,
                gpus.isEmpty() && recall.knownToHaveNoGpu() && blindSpot.reason() != Reason.DRIVER_LIBRARY_MISSING
                        ? Finding.INFO
                        : Finding.WARNING));
        findings.addNotes(Stream.concat(
                facts.notes().stream(), facts.vendors().stream().flatMap(vendor -> vendor.notes().stream())));
        if (!gpus.isEmpty()) {
            policy.annotationFaults(gpus).forEach(fault -> findings.addOfHost(fault, Finding.WARNING));
        } else if (blindSpots.isEmpty()) {
            policy.expectedGpus()
                    .filter(count -> count > 0)
                    .ifPresent(count -> findings.addOfHost(Roster.shortfall(count, 0), Finding.ERROR));
        }
        return findings.sorted();
    }

    /** Those that are worth a finding of the host. GPUs that are known already wait for a pending driver in silence. */
    private static Stream<Symptom> blindSpots(VendorFacts vendor, Recall recall) {
        boolean hadGpus = !recall.cards(vendor).isEmpty();
        return vendor.blindSpots().stream()
                .filter(symptom ->
                        hadGpus ? vendor.stage() != VendorFacts.Stage.PENDING : symptom.verdict() != Verdict.TRUE);
    }

    private static Candidates candidates(List<Judgement> judgements) {
        return Candidates.among(judgements.stream()
                .filter(judgement -> !judgement.reserved())
                .map(Judgement::gpu)
                .toList());
    }

    private static List<String> ids(List<Gpu> gpus) {
        return gpus.stream().map(Gpu::id).toList();
    }
}
