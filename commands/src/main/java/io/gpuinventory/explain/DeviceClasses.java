package io.gpuinventory.explain;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.profile.DeviceRule;
import io.gpuinventory.profile.FleetDevices;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.DeviceKind;
import io.gpuinventory.view.ProfileClass;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the DeviceClasses select. We know the vendors' classes and our own, and evaluate no one else's CEL. */
final class DeviceClasses {
    /** @param exact false where it may take fewer devices than the rule says */
    record Selection(Set<Vendor> vendors, Predicate<DeviceKind> rule, boolean exact) {}

    private final ClusterSnapshot snapshot;
    private final Profiles profiles;
    private final FleetDevices devices;
    private final Map<DeviceRequestView, Optional<Selection>> known = new HashMap<>();

    DeviceClasses(ClusterSnapshot snapshot, Profiles profiles, List<LabelledNode> labelledNodes) {
        this.snapshot = snapshot;
        this.profiles = profiles;
        devices = FleetDevices.of(labelledNodes.stream()
                .flatMap(labelledNode ->
                        FleetDevices.sightings(labelledNode.inventory(), new DraSupply(labelledNode.node())).stream())
                .collect(toSet()));
    }

    /** Empty for a class that is not for GPUs. */
    Optional<Selection> of(DeviceRequestView deviceRequest) {
        return known.computeIfAbsent(deviceRequest, this::selection);
    }

    private Optional<Selection> selection(DeviceRequestView deviceRequest) {
        String name = deviceRequest.deviceClass();
        Optional<Profile> profile = ProfileClass.profileOf(name).flatMap(profiles::named);
        if (profile.isPresent()) {
            Optional<DeviceRule> rule = profile.get().deviceRule(devices);
            Set<Vendor> vendors = Arrays.stream(Vendor.values())
                    .filter(profile.get()::isMeantFor)
                    .collect(toSet());
            return Optional.of(narrowed(
                    deviceRequest,
                    new Selection(
                            vendors,
                            kind -> rule.filter(own -> own.selects(kind)).isPresent(),
                            true)));
        }
        for (DraDriver driver : DraDriver.values()) {
            if (name.equals(driver.id()) || name.equals(driver.classOf(DraDriver.Form.PARTITION))) {
                return Optional.of(narrowed(
                        deviceRequest,
                        new Selection(Set.of(driver.vendor()), kind -> kind.inVendorsClass(name), true)));
            }
        }
        List<String> expressions = Stream.concat(
                        Stream.ofNullable(snapshot.classes.get(name)).flatMap(stored -> stored.expressions().stream()),
                        deviceRequest.selectors().stream())
                .toList();
        Set<Vendor> named = DraDriver.vendorsNamedIn(expressions);
        return named.isEmpty()
                ? Optional.empty()
                : Optional.of(new Selection(
                        named, kind -> named.contains(kind.driver().vendor()), false));
    }

    /** Why a profile's class takes none of the devices of a node that the profile matches. */
    Optional<Cause> rejection(DeviceRequestView deviceRequest, DraSupply dra) {
        return ProfileClass.profileOf(deviceRequest.deviceClass())
                .flatMap(profiles::named)
                .flatMap(profile -> profile.deviceRule(devices))
                .flatMap(rule -> dra.deviceStates().stream()
                        .flatMap(deviceState ->
                                rule.rejection(deviceState.deviceType().kind()).stream())
                        .findFirst())
                .map(why -> Cause.blocking(
                        why.reason(),
                        "The class " + deviceRequest.deviceClass() + " selects none of the node's devices: "
                                + why.message() + ".",
                        null));
    }

    /** Why no node can meet it, if its class does not exist. */
    Optional<Cause> missing(DeviceRequestView deviceRequest) {
        String name = deviceRequest.deviceClass();
        if (snapshot.unseen.contains(ReadScope.DEVICES)
                || snapshot.classes.containsKey(name)
                || ProfileClass.profileOf(name).filter(snapshot::isUnapplied).isPresent()) {
            return Optional.empty();
        }
        boolean operatorsToMake =
                ProfileClass.profileOf(name).flatMap(profiles::named).isPresent();
        return Optional.of(Cause.blocking(
                "UnknownDeviceClass",
                "There is no DeviceClass named " + name + ".",
                operatorsToMake
                        ? "The operator makes it. See the profile's Ready condition: kubectl get gpuprofile"
                        : Spelling.closest(name, snapshot.classes.keySet())
                                .map(other -> "Did you mean " + other + "?")
                                .orElse("Install its driver. To list the classes: kubectl get deviceclass")));
    }

    /** The class that serves limits of this resource, where no device plugin does. */
    Optional<String> serving(String resource) {
        return snapshot.classes.entrySet().stream()
                .filter(each -> resource.equals(each.getValue().extendedResource()))
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst();
    }

    /** The one selector that we know is that of a pool's hint. */
    private static Selection narrowed(DeviceRequestView deviceRequest, Selection all) {
        Selection result = all;
        for (String expression : deviceRequest.selectors()) {
            Set<String> ids = Pattern.compile("0x[0-9a-f]{4}")
                    .matcher(expression)
                    .results()
                    .map(MatchResult::group)
                    .collect(toSet());
            boolean ours = expression.equals(DeviceRule.amdDevices(ids));
            result = new Selection(
                    result.vendors(),
                    result.rule().and(kind -> !ours || ids.contains(kind.deviceId())),
                    ours && result.exact());
        }
        return result;
    }
}
