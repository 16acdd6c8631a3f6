package io.gpuinventory.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.supply.Supply;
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
final class PodFitChecker {
    final Map<String, Long> limits;
    final PublishedFreeCounts publishedCounts;

    /** The requests for GPUs of the claims that have yet to be allocated, each as its alternatives. */
    final List<List<DeviceRequestView>> asks;

    private final Workload workload;
    private final ClusterSnapshot snapshot;
    private final NodeChoice choice;
    private final Profiles profiles;
    private final DeviceClasses classes;
    private final SelectorCauses selectorCauses;
    private final ImageCauses imageCauses;
    private final OwnSteering steering;

    /** What is wrong whatever the node. */
    private final List<Cause> ofClaims;

    PodFitChecker(Workload workload, ClusterSnapshot snapshot, List<LabelledNode> labelledNodes, OwnSteering steering) {
        this.workload = workload;
        this.steering = steering;
        this.snapshot = snapshot;
        limits = new TreeMap<>(GpuRequests.of(workload.pod()));
        publishedCounts = new PublishedFreeCounts(snapshot, workload);
        choice = NodeChoice.of(workload.pod());
        imageCauses = new ImageCauses(snapshot, workload);
        profiles = new Profiles(snapshot);
        classes = new DeviceClasses(snapshot, profiles, labelledNodes);
        selectorCauses = new SelectorCauses(
                profiles,
                labelledNodes.stream()
                        .flatMap(labelledNode -> labelledNode.labels().keySet().stream())
                        .collect(toSet()));
        asks = requests()
                .filter(alternatives -> alternatives.stream()
                        .allMatch(deviceRequest -> classes.of(deviceRequest).isPresent()))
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
                                .map(alternatives -> alternatives.stream()
                                        .map(DeviceRequestView::describe)
                                        .collect(joining(" or "))),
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
                                .flatMap(deviceRequest -> classes.of(deviceRequest).orElseThrow().vendors().stream()),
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
    List<Cause> placement(LabelledNode labelledNode) {
        var labels = new HashMap<>(labelledNode.labels());
        labels.put(NodeChoice.NAME_FIELD, labelledNode.name());
        boolean blind = snapshot.unseen.contains(ReadScope.NODES);
        Predicate<String> visible =
                key -> !blind || key.isEmpty() || key.equals(NodeChoice.NAME_FIELD) || LabelKeys.ours(key);
        List<Cause> causes = new ArrayList<>();
        choice.among(visible)
                .unmet(labels)
                .forEach(unmet -> causes.add(selectorCauses.of(unmet, labels, labelledNode.inventory())));
        if (!choice.among(visible).equals(choice)) {
            causes.add(Cause.unsure(
                    "SelectorNotJudged", "The pod selects on other Node labels too, and you may not read Nodes."));
        }
        if (!workload.placed()) {
            causes.addAll(new NodeCauses(workload.pod()).of(labelledNode.node()));
        }
        return causes;
    }

    NodeFit fit(LabelledNode labelledNode) {
        Supply supply = Supply.of(labelledNode.node());
        var claims = new ClaimCauses(labelledNode, supply.dra(), classes, profiles);
        NodeFit fit = NodeFit.of(placement(labelledNode))
                .and(NodeFit.of(ofClaims))
                .and(NodeFit.of(steering.causes(labelledNode)));
        List<List<DeviceRequestView>> requests = new ArrayList<>(asks);
        for (Map.Entry<String, Long> limit : limits.entrySet()) {
            Optional<DeviceRequestView> claimed = classes.serving(limit.getKey())
                    .filter(name -> labelledNode.node().node().allocatable(limit.getKey()) == 0
                            && labelledNode.node().dra().publishes())
                    .map(name -> DeviceRequestView.plain(name, limit.getValue()))
                    .filter(deviceRequest -> classes.of(deviceRequest).isPresent());
            claimed.ifPresent(deviceRequest -> requests.add(List.of(deviceRequest)));
            fit = claimed.isPresent() ? fit : fit.and(ofLimit(labelledNode, supply, limit.getKey(), limit.getValue()));
        }
        if (!snapshot.unseen.contains(ReadScope.DEVICES)) {
            NodeFit requested = requests.isEmpty() ? NodeFit.ANY : claims.fit(requests);
            fit = fit.and(
                    allShareOneClaim() && requested.room() > 0
                            ? new NodeFit(requested.causes(), NodeFit.ANY.room())
                            : requested);
            fit = workload.claims().stream()
                    .filter(claim -> !claim.held().isEmpty())
                    .map(claims::held)
                    .reduce(fit, NodeFit::and);
        } else if (!requests.isEmpty()) {
            fit = fit.and(NodeFit.of(
                    List.of(Cause.unsure("ClaimNotJudged", "You may not read the node's published devices."))));
        }
        Set<Vendor> vendors = vendors();
        return fit.and(NodeFit.of(Stream.ofNullable(labelledNode.inventory())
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
        return !asks.isEmpty() && workload.claims().stream().noneMatch(Workload.PodClaim::fromTemplate);
    }

    private NodeFit ofLimit(LabelledNode labelledNode, Supply supply, String resource, long count) {
        NodeFit seen = new LimitCauses(labelledNode, supply, resource, count).fit();
        return seen.room() == 0
                ? seen
                : publishedCounts
                        .onNode(labelledNode.name(), resource, count)
                        .map(NodeFit::none)
                        .orElse(seen);
    }

    private Stream<List<DeviceRequestView>> requests() {
        return workload.claims().stream()
                .filter(claim -> claim.held().isEmpty())
                .flatMap(claim -> Stream.ofNullable(claim.spec()))
                .flatMap(spec -> Stream.ofNullable(spec.getDevices()))
                .flatMap(devices -> devices.getRequests().stream())
                .map(DeviceRequestView::alternatives)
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
        return Stream.concat(
                        absent,
                        requests()
                                .flatMap(List::stream)
                                .flatMap(deviceRequest -> classes.missing(deviceRequest).stream()))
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
