package io.gpuinventory.steer;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.ImageUse;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out whose GPUs a pod's claims can give its containers. It evaluates no one's CEL, and goes by the drivers that are named. */
public final class ClaimedImages {
    private static final Set<Vendor> ANY = Set.of(Vendor.values());

    private ClaimedImages() {}

    /**
     * @param claims the spec of a claim, by its name in the pod; empty if it cannot be seen
     * @param classes the CEL of a DeviceClass; empty if it cannot be seen
     */
    public static List<ImageUse> of(
            PodSpec pod,
            Function<String, Optional<ResourceClaimSpec>> claims,
            Function<String, Optional<List<String>>> classes) {
        return ImageUse.of(
                pod,
                container -> container.getResources().getClaims().stream()
                        .flatMap(used -> claims.apply(used.getName())
                                .map(spec -> vendors(spec, used.getRequest(), classes))
                                .orElse(Stream.of(ANY)))
                        .filter(vendors -> !vendors.isEmpty())
                        .map(vendors -> new ImageUse(
                                ImageUse.nameOf(container),
                                vendors.size() == 1 ? vendors.iterator().next() : null)));
    }

    /**
     * For each request, the vendors that can meet it. There are none for a network card.
     *
     * @param only the one request that the container uses; null or empty for all
     */
    private static Stream<Set<Vendor>> vendors(
            ResourceClaimSpec claim, @Nullable String only, Function<String, Optional<List<String>>> classes) {
        return Stream.ofNullable(claim.getDevices())
                .flatMap(devices -> devices.getRequests().stream())
                .filter(request -> only == null || only.isEmpty() || only.equals(request.getName()))
                .map(request -> ClaimView.classes(request)
                        .filter(Objects::nonNull)
                        .flatMap(name -> ofClass(name, classes).stream())
                        .collect(toSet()));
    }

    private static Set<Vendor> ofClass(String name, Function<String, Optional<List<String>>> classes) {
        return Arrays.stream(DraDriver.values())
                .filter(driver -> name.equals(driver.id()) || name.equals(driver.classOf(DraDriver.Form.PARTITION)))
                .findFirst()
                .map(driver -> Set.of(driver.vendor()))
                .or(() -> classes.apply(name).map(DraDriver::vendorsNamedIn))
                .orElse(ANY);
    }
}
