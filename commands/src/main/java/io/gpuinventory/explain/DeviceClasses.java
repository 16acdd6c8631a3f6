package io.gpuinventory.explain;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.profile.DeviceRule;
import io.gpuinventory.profile.FleetDevices;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.survey.Place;
import io.gpuinventory.survey.Sight;
import io.gpuinventory.survey.Survey;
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

    private final Survey survey;
    private final Profiles profiles;
    private final FleetDevices devices;
    private final Map<Ask, Optional<Selection>> known = new HashMap<>();

    DeviceClasses(Survey survey, Profiles profiles, List<Place> places) {
        this.survey = survey;
        this.profiles = profiles;
        devices = FleetDevices.of(places.stream()
                .flatMap(place -> FleetDevices.sightings(place.inventory(), new DraSupply(place.node())).stream())
                .collect(toSet()));
    }

    /** Empty for a class that is not for GPUs. */
    Optional<Selection> of(Ask ask) {
        return known.computeIfAbsent(ask, this::selection);
    }

    private Optional<Selection> selection(Ask ask) {
        String name = ask.deviceClass();
        Optional<Profile> profile = ProfileClass.profileOf(name).flatMap(profiles::named);
        if (profile.isPresent()) {
            Optional<DeviceRule> rule = profile.get().deviceRule(devices);
            Set<Vendor> vendors = Arrays.stream(Vendor.values())
                    .filter(profile.get()::isMeantFor)
                    .collect(toSet());
            return Optional.of(narrowed(
                    ask,
                    new Selection(
                            vendors,
                            kind -> rule.filter(own -> own.selects(kind)).isPresent(),
                            true)));
        }
        for (DraDriver driver : DraDriver.values()) {
            if (name.equals(driver.id()) || name.equals(driver.classOf(DraDriver.Form.PARTITION))) {
                return Optional.of(
                        narrowed(ask, new Selection(Set.of(driver.vendor()), kind -> kind.inVendorsClass(name), true)));
            }
        }
        List<String> expressions = Stream.concat(
                        Stream.ofNullable(survey.classes.get(name)).flatMap(stored -> stored.expressions().stream()),
                        ask.selectors().stream())
                .toList();
        Set<Vendor> named = Arrays.stream(DraDriver.values())
                .filter(driver -> expressions.stream().anyMatch(expression -> expression.contains(driver.id())))
                .map(DraDriver::vendor)
                .collect(toSet());
        return named.isEmpty()
                ? Optional.empty()
                : Optional.of(new Selection(
                        named, kind -> named.contains(kind.driver().vendor()), false));
    }

    /** Why a profile's class takes none of the devices of a node that the profile matches. */
    Optional<Cause> rejection(Ask ask, DraSupply dra) {
        return ProfileClass.profileOf(ask.deviceClass())
                .flatMap(profiles::named)
                .flatMap(profile -> profile.deviceRule(devices))
                .flatMap(rule -> dra.slots().stream()
                        .flatMap(slot -> rule.rejection(slot.ware().kind()).stream())
                        .findFirst())
                .map(why -> Cause.blocking(
                        why.reason(),
                        "The class " + ask.deviceClass() + " takes none of the node's devices: " + why.message() + ".",
                        null));
    }

    /** Why no node can meet it, if its class does not exist. */
    Optional<Cause> missing(Ask ask) {
        String name = ask.deviceClass();
        if (survey.unseen.contains(Sight.DEVICES)
                || survey.classes.containsKey(name)
                || ProfileClass.profileOf(name).filter(survey::isUnapplied).isPresent()) {
            return Optional.empty();
        }
        boolean operatorsToMake =
                ProfileClass.profileOf(name).flatMap(profiles::named).isPresent();
        return Optional.of(Cause.blocking(
                "UnknownDeviceClass",
                "There is no DeviceClass named " + name + ".",
                operatorsToMake
                        ? "The operator makes it. See the profile's Ready condition: kubectl get gpuprofile"
                        : Spelling.closest(name, survey.classes.keySet())
                                .map(other -> "Did you mean " + other + "?")
                                .orElse("Install its driver. To list the classes: kubectl get deviceclass")));
    }

    /** The class that serves limits of this resource, where no device plugin does. */
    Optional<String> serving(String resource) {
        return survey.classes.entrySet().stream()
                .filter(each -> resource.equals(each.getValue().extendedResource()))
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst();
    }

    /** The one selector that we know is that of a pool's hint. */
    private static Selection narrowed(Ask ask, Selection all) {
        Selection result = all;
        for (String expression : ask.selectors()) {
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
