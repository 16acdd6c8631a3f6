package io.gpuinventory.fleet;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.view.VendorView;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to build an image for, so that it runs on every node. */
final class BuildAdvice {
    private BuildAdvice() {}

    static FleetStatus.@Nullable BuildTargets of(Collection<VendorView> vendors) {
        List<VendorView> live =
                vendors.stream().filter(own -> own.verdict() != Verdict.FALSE).toList();
        Set<GpuArch> archs =
                live.stream().flatMap(own -> own.hardware().archs().stream()).collect(toSet());
        if (archs.isEmpty()) {
            return null;
        }
        List<Sm> sms = archs.stream()
                .filter(Sm.class::isInstance)
                .map(Sm.class::cast)
                .sorted()
                .toList();
        List<String> gfx = archs.stream()
                .filter(Gfx.class::isInstance)
                .map(GpuArch::toString)
                .sorted(Comparator.comparingInt(String::length).thenComparing(name -> name))
                .toList();
        Optional<CudaVersion> driver = live.stream()
                .map(own -> own.driver().cuda())
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder());
        Optional<Sm> oldest =
                sms.stream().filter(sm -> sm.lastCuda().isPresent()).findFirst();
        Optional<Sm> newest = sms.stream()
                .filter(sm -> sm.firstCuda().isPresent())
                .max(Comparator.comparing(sm -> sm.firstCuda().orElseThrow()));
        Optional<String> conflict = newest.flatMap(sm -> conflict(sm, oldest, driver));
        // A driver runs the cubins of any CUDA of its major version, so a target may ask for more than it reports.
        Optional<CudaVersion> cuda = Stream.concat(driver.stream(), oldest.flatMap(Sm::lastCuda).stream())
                .min(Comparator.naturalOrder())
                .map(limit -> newest.flatMap(Sm::firstCuda)
                        .filter(first -> first.compareTo(limit) > 0)
                        .orElse(limit));
        return new FleetStatus.BuildTargets(
                sms.isEmpty() ? null : sms.stream().map(Sm::dotted).collect(joining(";")),
                gfx.isEmpty() ? null : String.join(";", gfx),
                cuda.filter(version -> conflict.isEmpty())
                        .map(CudaVersion::toString)
                        .orElse(null),
                conflict.orElse(null));
    }

    private static Optional<String> conflict(Sm newest, Optional<Sm> oldest, Optional<CudaVersion> driver) {
        CudaVersion first = newest.firstCuda().orElseThrow();
        String needs = newest + " needs CUDA " + first + " or newer, but ";
        return oldest.filter(sm -> sm.lastCuda().orElseThrow().compareTo(first) < 0)
                .map(sm -> needs + "the last that builds for " + sm + " is "
                        + sm.lastCuda().orElseThrow() + ". Build two images.")
                .or(() -> driver.filter(version -> version.major() < first.major())
                        .map(version -> needs + "a node's driver runs CUDA only up to " + version
                                + ". Upgrade that driver, or build two images."));
    }
}
