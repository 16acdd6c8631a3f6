package io.gpuinventory.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.supply.Supply;
import io.gpuinventory.survey.Place;
import io.gpuinventory.survey.Sight;
import io.gpuinventory.survey.Survey;
import io.gpuinventory.view.GpuRequests;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds one workload's pod against one node at a time. It does not judge CPU, RAM, volumes or other pods' affinity. */
final class Judge {
    final Map<String, Long> limits;
    final Ceilings ceilings;

    /** The requests for GPUs of the claims that have yet to be allocated, each as its alternatives. */
    final List<List<Ask>> asks;

    private final Workload workload;
    private final Survey survey;
    private final NodeChoice choice;
    private final Profiles profiles;
    private final DeviceClasses classes;
    private final SelectorCauses selectorCauses;
    private final ImageCauses imageCauses;

    /** What is wrong whatever the node. */
    private final List<Cause> ofClaims;

    Judge(Workload workload, Survey survey, List<Place> places) {
        this.workload = workload;
        this.survey = survey;
        limits = new TreeMap<>(GpuRequests.of(workload.pod()));
        ceilings = new Ceilings(survey, workload);
        choice = NodeChoice.of(workload.pod());
        imageCauses = new ImageCauses(survey, workload);
        profiles = new Profiles(survey);
        classes = new DeviceClasses(survey, profiles, places);
        selectorCauses = new SelectorCauses(
                profiles,
                places.stream()
                        .flatMap(place -> place.labels().keySet().stream())
                        .collect(toSet()));
        asks = requests()
                .filter(alternatives ->
                        alternatives.stream().allMatch(ask -> classes.of(ask).isPresent()))
                .toList();
        ofClaims = ofClaimsThemselves();
    }

    /** What a pod asks for, in words. */
    List<String> inWords() {
        return Stream.of(
                        limits.entrySet().stream().map(limit -> limit.getValue() + " of " + limit.getKey()),
                        requests()
                                .filter(alternatives -> asks.contains(alternatives)
                                        || classes.missing(alternatives.get(0)).isPresent())
                                .map(alternatives ->
                                        alternatives.stream().map(Ask::describe).collect(joining(" or "))),
                        workload.claims().stream()
                                .filter(claim ->
                                        claim.spec() == null || !claim.held().isEmpty())
                                .map(claim -> "the devices of " + claim.name()))
                .flatMap(words -> words)
                .toList();
    }

    /** Whose GPUs the pod can use. Empty for one that asks for none, and selects none of our labels. */
    Set<Vendor> vendors() {
        Set<Vendor> asked = Stream.of(
                        limits.keySet().stream().flatMap(resource -> Vendor.ofResource(resource).stream()),
                        asks.stream()
                                .flatMap(List::stream)
                                .flatMap(ask -> classes.of(ask).orElseThrow().vendors().stream()),
                        workload.claims().stream()
                                .flatMap(claim -> claim.held().stream())
                                .map(device -> device.driver().vendor()))
                .flatMap(some -> some)
                .collect(toSet());
        if (!asked.isEmpty() || (!choice.needs(LabelKeys::ours) && ofClaims.isEmpty())) {
            return asked;
        }
        return Arrays.stream(Vendor.values())
                .filter(vendor -> !workload.kind().equals(Workload.PROFILE)
                        || profiles.named(workload.name()).orElseThrow().isMeantFor(vendor))
                .collect(toSet());
    }

    /** By labels and taints alone, which is how a DaemonSet chooses. */
    List<Cause> placement(Place place) {
        var labels = new HashMap<>(place.labels());
        labels.put(NodeChoice.NAME_FIELD, place.name());
        boolean blind = survey.unseen.contains(Sight.NODES);
        Predicate<String> visible =
                key -> !blind || key.isEmpty() || key.equals(NodeChoice.NAME_FIELD) || LabelKeys.ours(key);
        List<Cause> causes = new ArrayList<>();
        choice.among(visible)
                .unmet(labels)
                .forEach(unmet -> causes.add(selectorCauses.of(unmet, labels, place.inventory())));
        if (!choice.among(visible).equals(choice)) {
            causes.add(Cause.unsure(
                    "SelectorNotJudged",
                    "The pod selects labels that only the Nodes show, and you may not read those."));
        }
        if (!workload.placed()) {
            causes.addAll(new NodeCauses(workload.pod()).of(place.node()));
        }
        return causes;
    }

    Fit fit(Place place) {
        Supply supply = Supply.of(place.node());
        var claims = new ClaimCauses(place, supply.dra(), classes, profiles);
        Fit fit = Fit.of(placement(place)).and(Fit.of(ofClaims));
        List<List<Ask>> requests = new ArrayList<>(asks);
        for (Map.Entry<String, Long> limit : limits.entrySet()) {
            Optional<Ask> claimed = classes.serving(limit.getKey())
                    .filter(name -> place.node().node().allocatable(limit.getKey()) == 0
                            && place.node().dra().publishes())
                    .map(name -> Ask.plain(name, limit.getValue()))
                    .filter(ask -> classes.of(ask).isPresent());
            claimed.ifPresent(ask -> requests.add(List.of(ask)));
            fit = claimed.isPresent() ? fit : fit.and(ofLimit(place, supply, limit.getKey(), limit.getValue()));
        }
        if (!survey.unseen.contains(Sight.DEVICES)) {
            Fit requested = requests.isEmpty() ? Fit.ANY : claims.fit(requests);
            fit = fit.and(
                    allShareOneClaim() && requested.room() > 0
                            ? new Fit(requested.causes(), Fit.ANY.room())
                            : requested);
            fit = workload.claims().stream()
                    .filter(claim -> !claim.held().isEmpty())
                    .map(claims::held)
                    .reduce(fit, Fit::and);
        } else if (!requests.isEmpty()) {
            fit = fit.and(
                    Fit.of(List.of(Cause.unsure("ClaimNotJudged", "You may not read the node's published devices."))));
        }
        Set<Vendor> vendors = vendors();
        return fit.and(Fit.of(Stream.ofNullable(place.inventory())
                .flatMap(inventory -> inventory.vendors().stream())
                .filter(gpus -> (limits.isEmpty() && asks.isEmpty()) ? gpus.leading() : vendors.contains(gpus.vendor()))
                // A class may take one vendor's GPUs of a node that has both.
                .filter(gpus -> gpus.leading()
                        || vendors.size() == 1
                        || limits.keySet().stream().anyMatch(gpus.vendor()::owns))
                .flatMap(gpus -> Stream.concat(ofGpus(gpus).stream(), imageCauses.of(gpus).stream()))
                .toList()));
    }

    /** Such pods all go to the node where the claim is allocated. */
    boolean allShareOneClaim() {
        return !asks.isEmpty() && workload.claims().stream().noneMatch(Workload.Claim::fromTemplate);
    }

    private Fit ofLimit(Place place, Supply supply, String resource, long count) {
        Fit seen = new LimitCauses(place, supply, resource, count).fit();
        return seen.room() == 0
                ? seen
                : ceilings.onNode(place.name(), resource, count).map(Fit::none).orElse(seen);
    }

    private Stream<List<Ask>> requests() {
        return workload.claims().stream()
                .filter(claim -> claim.held().isEmpty())
                .flatMap(claim -> Stream.ofNullable(claim.spec()))
                .flatMap(spec -> Stream.ofNullable(spec.getDevices()))
                .flatMap(devices -> devices.getRequests().stream())
                .map(Ask::alternatives)
                .filter(alternatives -> !alternatives.isEmpty());
    }

    private List<Cause> ofClaimsThemselves() {
        Stream<Cause> absent = workload.claims().stream()
                .filter(claim -> claim.spec() == null)
                .map(claim -> {
                    String what = (claim.fromTemplate() ? "ResourceClaimTemplate " : "ResourceClaim ") + claim.name();
                    return claim.forbidden()
                            ? Cause.unsure("ClaimNotJudged", "You may not read the " + what + ".")
                            : Cause.blocking(
                                    "ClaimMissing",
                                    "There is no " + what + " in the namespace " + workload.namespace() + ".",
                                    "Apply it there. A pool's or a profile's hint has one, as claimTemplate.");
                });
        return Stream.concat(absent, requests().flatMap(List::stream).flatMap(ask -> classes.missing(ask).stream()))
                .toList();
    }

    private Optional<Cause> ofGpus(VendorView gpus) {
        if (!gpus.usable()) {
            String verdict = gpus.verdict() == Verdict.FALSE ? "are unusable: " : "could not be judged: ";
            return Optional.of(Cause.mayFail(
                    gpus.reason(),
                    "The " + gpus.vendor().id() + " GPUs " + verdict + gpus.reason() + ".",
                    gpus.remedy()));
        }
        List<Long> lacking = RenderGroups.lacking(workload.pod(), gpus.driver().renderGids());
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(Cause.mayFail(
                        "MissingRenderGroup",
                        "The pod runs as a non-root user without the render group " + lacking
                                + ", so it cannot open /dev/kfd.",
                        "Add to the pod's spec: securityContext: {supplementalGroups: "
                                + gpus.driver().renderGids() + "}"));
    }
}
