package io.gpuinventory.profile;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.image.verdict.Architectures;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says with the labellers' labels what a profile's own label says, for someone who may not make profiles. */
public final class Affinities {
    private Affinities() {}

    /** For a spec of builtFor and cudaVersion. */
    public static PodHint.Affinity of(ProfileSpec spec) {
        var wanted = new Requirements(spec, false);
        List<PodHint.Term> terms = new ArrayList<>();
        if (wanted.isMeantFor(Vendor.NVIDIA)) {
            addNvidia(wanted, terms);
        }
        if (wanted.isMeantFor(Vendor.AMD)) {
            addAmd(wanted, spec, terms);
        }
        return new PodHint.Affinity(new PodHint.NodeAffinity(new PodHint.NodeSelector(terms)));
    }

    /** A newer driver may run more architectures, so each that does has terms of its own. */
    private static void addNvidia(Requirements wanted, List<PodHint.Term> terms) {
        List<Sm> known = Architectures.KNOWN.stream()
                .filter(Sm.class::isInstance)
                .map(Sm.class::cast)
                .toList();
        List<@Nullable CudaVersion> drivers = new ArrayList<>(wanted.telltaleDrivers());
        drivers.add(0, null);
        List<Sm> before = List.of();
        for (CudaVersion driver : drivers) {
            List<Sm> taken =
                    known.stream().filter(sm -> wanted.takes(sm, driver)).toList();
            if (!taken.equals(before)) {
                List<PodHint.Requirement> base = base(Vendor.NVIDIA);
                if (driver != null) {
                    base.add(above("cuda.level", driver.level() - 1));
                }
                terms.add(term(
                        base,
                        Stream.of(archIn(
                                Vendor.NVIDIA, taken.stream().map(Sm::toString).toList()))));
                // Nodes with several architectures, and for PTX those that are newer than we know.
                boolean open = wanted.takes(new Sm(19, 9), driver);
                int least = taken.get(0).level();
                if (open || taken.size() > 1) {
                    terms.add(term(
                            base,
                            Stream.of(
                                            open
                                                    ? Stream.<PodHint.Requirement>empty()
                                                    : Stream.of(archIn(Vendor.NVIDIA, List.of(Candidates.MIXED))),
                                            Stream.of(above("cuda.compute-capability", least - 1)),
                                            known.stream()
                                                    .filter(sm -> sm.level() > least && !taken.contains(sm))
                                                    .map(Affinities::none))
                                    .flatMap(some -> some)));
                }
            }
            before = taken;
        }
    }

    private static void addAmd(Requirements wanted, ProfileSpec spec, List<PodHint.Term> terms) {
        List<Gfx> known = Stream.concat(
                        Architectures.KNOWN.stream(),
                        spec.builtFor().stream().flatMap(name -> GpuArch.parse(name).stream()))
                .filter(Gfx.class::isInstance)
                .map(Gfx.class::cast)
                .distinct()
                .toList();
        List<String> taken = known.stream()
                .filter(gfx -> wanted.takes(gfx, null))
                .map(Gfx::toString)
                .toList();
        if (taken.size() == known.size()) {
            terms.add(term(base(Vendor.AMD), Stream.empty()));
        } else if (!taken.isEmpty()) {
            terms.add(term(base(Vendor.AMD), Stream.of(archIn(Vendor.AMD, taken))));
        }
        if (taken.size() > 1 && taken.size() < known.size()) {
            // An iGPU beside cards is no candidate.
            terms.add(term(
                    base(Vendor.AMD),
                    Stream.concat(
                            Stream.of(archIn(Vendor.AMD, List.of(Candidates.MIXED))),
                            known.stream()
                                    .filter(gfx -> !gfx.integrated() && !taken.contains(gfx.toString()))
                                    .map(Affinities::none))));
        }
    }

    private static List<PodHint.Requirement> base(Vendor vendor) {
        return new ArrayList<>(List.of(
                new PodHint.Requirement(LabelKeys.ready(vendor), "In", List.of("true")),
                new PodHint.Requirement(LabelKeys.OVERSUBSCRIBED, "NotIn", List.of("true"))));
    }

    private static PodHint.Term term(List<PodHint.Requirement> base, Stream<PodHint.Requirement> more) {
        return new PodHint.Term(Stream.concat(base.stream(), more).toList());
    }

    private static PodHint.Requirement archIn(Vendor vendor, List<String> names) {
        return new PodHint.Requirement(LabelKeys.arch(vendor), "In", names);
    }

    private static PodHint.Requirement above(String label, int value) {
        return new PodHint.Requirement(LabelKeys.PREFIX + label, "Gt", List.of(Integer.toString(value)));
    }

    private static PodHint.Requirement none(GpuArch arch) {
        return new PodHint.Requirement(LabelKeys.PREFIX + "count." + arch, "DoesNotExist", List.of());
    }
}
