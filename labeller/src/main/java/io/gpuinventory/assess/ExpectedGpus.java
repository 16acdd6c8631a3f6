package io.gpuinventory.assess;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The GPUs that a node should have: those that were seen, those that a probe could not look for, and those that are
 * gone. One that is gone stays until the node has as many again, or the policy expects fewer.
 */
final class ExpectedGpus {
    private static final String MISSING = "missing:";

    /** The driver's start says nothing of one absent GPU, so an earlier failure to start is not kept for it. */
    private static final Set<Source> UNHEARD_WHEN_GONE =
            EnumSet.complementOf(EnumSet.of(Source.BUS, Source.DEVICE_FILES, Source.NVML_START, Source.CUDA_START));

    record ExpectedGpu(Vendor vendor, ObservedGpu observed, PreviousGpu previousGpu) {
        Gpu gpu() {
            return observed.description();
        }
    }

    private record Absent(Vendor vendor, Gpu gpu) {}

    private final PreviousInventory previousInventory;
    private final List<ExpectedGpu> members = new ArrayList<>();
    private final List<Absent> absent = new ArrayList<>();
    private int newCards;
    private boolean blind;

    private ExpectedGpus(PreviousInventory previousInventory) {
        this.previousInventory = previousInventory;
    }

    /** @param expected how many GPUs the node is said to have */
    static List<ExpectedGpu> of(Facts facts, PreviousInventory previousInventory, Optional<Integer> expected) {
        var expectedGpus = new ExpectedGpus(previousInventory);
        facts.vendors().stream()
                .sorted(Comparator.comparing(VendorFacts::vendor))
                .forEach(expectedGpus::addSeen);
        int present = expectedGpus.members.size();
        expectedGpus
                .gone()
                .limit(expected.map(count -> Math.max(0, count - present)).orElse(Integer.MAX_VALUE))
                .toList()
                .forEach(gone -> expectedGpus.addGone(gone, present));
        expected.ifPresent(count -> expectedGpus.addShortfall(count, present));
        return expectedGpus.members;
    }

    /** For a node with no GPU to put it on, where there is no telling whose are missing. */
    static Symptom shortfall(int expected, int present) {
        return new Symptom(
                        Reason.GPU_LOST,
                        "The node has " + PlainText.count(present, "GPU") + ", and its annotation "
                                + LabelKeys.EXPECTED_GPUS_ANNOTATION + " says " + expected + ".")
                .withRemedy(checkOrAccept(present))
                .from(Source.BUS);
    }

    private void addSeen(VendorFacts facts) {
        Vendor vendor = facts.vendor();
        var matcher = new GpuMatcher(
                facts.gpus().stream().map(ObservedGpu::description).toList(), previousInventory.cards(facts));
        for (ObservedGpu seen : facts.gpus()) {
            Optional<Gpu> earlier = matcher.earlier(seen.description());
            newCards += earlier.isEmpty() && !seen.description().knownIntegrated() ? 1 : 0;
            members.add(new ExpectedGpu(
                    vendor,
                    earlier.map(old -> PreviousInventory.filledIn(vendor, seen, old))
                            .orElse(seen),
                    earlier.filter(old -> !GpuMatcher.replaces(seen.description(), old))
                            .map(previousInventory::previousGpu)
                            .orElse(PreviousGpu.NONE)));
        }
        Optional<Symptom> why = facts.blindSpots().stream()
                .findFirst()
                .map(spot -> new Symptom(spot.reason(), spot.message()).withRemedy(spot.remedy()));
        blind |= why.isPresent();
        for (Gpu old : matcher.absent()) {
            why.ifPresentOrElse(
                    unseen -> add(vendor, old, unseen, EnumSet.allOf(Source.class)),
                    () -> absent.add(new Absent(vendor, old)));
        }
    }

    /**
     * A new card makes up for one that is absent, first for one whose place it took. An integrated GPU beside a card is
     * not missed after a reboot, since turning it off is what we advise.
     */
    private Stream<Absent> gone() {
        List<Absent> cards = absent.stream()
                .filter(one -> !one.gpu().knownIntegrated())
                .sorted(Comparator.comparing(one -> !taken(one.gpu().id())))
                .toList();
        boolean hasCard = !cards.isEmpty()
                || members.stream().anyMatch(member -> !member.gpu().knownIntegrated());
        return Stream.concat(
                cards.stream().skip(newCards),
                absent.stream()
                        .filter(one -> one.gpu().knownIntegrated() && (previousInventory.sameBoot() || !hasCard)));
    }

    private void addGone(Absent gone, int present) {
        Gpu gpu = gone.gpu();
        // One that was a virtual machine's is no candidate, here or not.
        Symptom why = previousInventory.previousGpu(gpu).symptoms().stream()
                .filter(symptom -> symptom.reason() == Reason.PASSTHROUGH_BOUND)
                .findFirst()
                .orElseGet(() -> new Symptom(
                                Reason.GPU_LOST,
                                "The GPU "
                                        + Stream.of(taken(gpu.id()) ? null : gpu.pciAddress(), gpu.uuid())
                                                .filter(Objects::nonNull)
                                                .collect(joining(" ", "", " "))
                                                .stripLeading()
                                        + "is gone: the node has fewer GPUs than it had.")
                        .withRemedy(checkOrAccept(present)));
        add(gone.vendor(), gpu, why.from(Source.BUS), UNHEARD_WHEN_GONE);
    }

    /** Nothing new is found missing while a probe cannot see. */
    private void addShortfall(int expected, int present) {
        long before = previousInventory.previous().gpus().stream()
                .filter(gpu -> gpu.id().startsWith(MISSING) && PreviousInventory.bare(gpu))
                .count();
        long lacking = Math.min(expected - members.size(), blind ? before : Long.MAX_VALUE);
        Optional<Vendor> vendor = members.stream()
                .min(Comparator.comparing(member -> member.gpu().knownIntegrated()))
                .map(ExpectedGpu::vendor);
        for (int i = 0; i < lacking && vendor.isPresent(); i++) {
            Gpu unknown = new GpuDraft(vendor.get(), freeId()).observed().description();
            add(vendor.get(), unknown, shortfall(expected, present), Set.of());
        }
    }

    /** One whose address another GPU has now goes by its UUID. */
    private void add(Vendor vendor, Gpu old, Symptom why, Set<Source> unheard) {
        GpuDraft draft = GpuDraft.of(vendor, old);
        if (taken(old.id())) {
            draft = new GpuDraft(
                    vendor, old.uuid() == null || taken("uuid:" + old.uuid()) ? freeId() : "uuid:" + old.uuid());
            draft.fillFrom(old);
            draft.pciAddress = null;
        }
        members.add(new ExpectedGpu(
                vendor,
                ObservedGpu.unseen(draft.observed().description(), why, unheard),
                previousInventory.previousGpu(old)));
    }

    private boolean taken(String id) {
        return members.stream().anyMatch(member -> member.gpu().id().equals(id));
    }

    private String freeId() {
        return Stream.iterate(1, number -> number + 1)
                .map(number -> MISSING + number)
                .filter(id -> !taken(id))
                .findFirst()
                .orElseThrow();
    }

    private static String checkOrAccept(int present) {
        return "Drain and power-cycle the node, and check the cards' power and seating. If a GPU was removed on purpose, set the new number: kubectl annotate --overwrite node <node> "
                + LabelKeys.EXPECTED_GPUS_ANNOTATION + "=" + present;
    }
}
