package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.supply.Supply;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.GpuRequests;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Why a GPU pod is Pending, or may fail, node group by node group. It does not judge CPU, RAM, volumes or other pods' affinity. */
public final class Explanation {

    /** A Node with all its labels. {@code pods} are the others on it. */
    public record Place(
            NodeView node,
            Map<String, String> labels,
            @Nullable InventoryView inventory,
            List<PodView> pods) {
        Supply supply() {
            return Supply.of(new GpuNode(node, inventory, pods));
        }
    }

    /** Nodes with the same GPUs and the same causes. */
    public record Group(String hardware, List<Cause> causes, List<String> nodes) {}

    private final PodSpec pod;
    private final Map<String, Long> requests;
    private final NodeChoice choice;
    private final SelectorCauses selectorCauses;
    private final boolean placed;

    private Explanation(PodSpec pod, SelectorCauses selectorCauses) {
        this.pod = pod;
        this.selectorCauses = selectorCauses;
        requests = new TreeMap<>(GpuRequests.of(pod));
        choice = NodeChoice.of(pod);
        placed = pod.getNodeName() != null && !pod.getNodeName().isEmpty();
    }

    /** The groups that come closest to fitting are first. */
    public static List<Group> of(PodSpec pod, List<Place> places, Map<String, Optional<ProfileSpec>> profiles) {
        var explanation = new Explanation(
                pod,
                new SelectorCauses(
                        profiles,
                        places.stream()
                                .flatMap(place -> place.labels().keySet().stream())
                                .collect(toSet())));
        var groups = new HashMap<List<Object>, Group>();
        places.stream()
                .filter(place -> !explanation.placed || place.node().name().equals(pod.getNodeName()))
                .sorted(Comparator.comparing(place -> place.node().name()))
                .forEach(place -> {
                    List<Cause> causes = explanation.causes(place);
                    String hardware = hardware(place);
                    // A remedy names the node's own GPU, which makes it no other fault. A group has its first node's.
                    groups.computeIfAbsent(
                                    List.of(
                                            hardware,
                                            causes.stream()
                                                    .map(Cause::withoutRemedy)
                                                    .toList()),
                                    absent -> new Group(hardware, causes, new ArrayList<>()))
                            .nodes()
                            .add(place.node().name());
                });
        return groups.values().stream()
                .sorted(Comparator.comparing((Group group) -> group.causes().stream()
                                .anyMatch(cause -> cause.reason().equals("NoGpu")))
                        .thenComparingLong(group ->
                                group.causes().stream().filter(Cause::blocking).count())
                        .thenComparing(group -> group.nodes().get(0)))
                .toList();
    }

    private static String hardware(Place place) {
        return Stream.of(LabelKeys.PRODUCT, LabelKeys.ARCH)
                .map(place.labels()::get)
                .filter(Objects::nonNull)
                .collect(joining(", "));
    }

    private List<Cause> causes(Place place) {
        InventoryView inventory = place.inventory();
        if (inventory != null
                && inventory.state() == NodeState.NO_GPU
                && (!requests.isEmpty() || choice.needs(LabelKeys::ours))) {
            return List.of(Cause.blocking("NoGpu", "The node has no GPU.", null));
        }
        var labels = new HashMap<>(place.labels());
        labels.put(NodeChoice.NAME_FIELD, place.node().name());
        List<Cause> causes = new ArrayList<>();
        choice.unmet(labels).forEach(unmet -> causes.add(selectorCauses.of(unmet, labels, inventory)));
        if (!placed) {
            causes.addAll(ofNodeState(place.node()));
        }
        requests.forEach((resource, count) -> ofResource(place, resource, count).ifPresent(causes::add));
        if (inventory != null) {
            inventory.vendors().stream()
                    .filter(gpus -> requests.isEmpty()
                            ? gpus.leading()
                            : requests.keySet().stream().anyMatch(gpus.vendor()::owns))
                    .forEach(gpus -> ofGpus(gpus).ifPresent(causes::add));
        }
        return causes;
    }

    private List<Cause> ofNodeState(NodeView node) {
        List<Cause> causes = new ArrayList<>();
        if (node.cordoned() && !tolerates("node.kubernetes.io/unschedulable")) {
            causes.add(Cause.blocking("Cordoned", "The node is cordoned.", "kubectl uncordon <node>"));
        }
        if (!node.ready() && !tolerates("node.kubernetes.io/not-ready")) {
            causes.add(Cause.blocking("NotReady", "The node is not Ready.", null));
        }
        node.taints().stream()
                .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect())
                        && !taint.getKey().matches("node.kubernetes.io/(unschedulable|not-ready|unreachable)"))
                .filter(taint -> pod.getTolerations().stream().noneMatch(toleration -> tolerates(toleration, taint)))
                .forEach(taint -> causes.add(Cause.blocking(
                        "MissingToleration",
                        "The pod does not tolerate the taint " + taint.getKey() + ":" + taint.getEffect() + ".",
                        Taints.OURS.contains(taint.getKey())
                                ? null
                                : "If the pod belongs here, add: tolerations: [{key: " + taint.getKey()
                                        + ", operator: Exists, effect: " + taint.getEffect() + "}]")));
        return causes;
    }

    private boolean tolerates(String key) {
        return pod.getTolerations().stream()
                .anyMatch(toleration -> tolerates(toleration, new Taint("NoSchedule", key, null, null)));
    }

    private static boolean tolerates(Toleration toleration, Taint taint) {
        BiFunction<String, String, Boolean> anyOr =
                (wanted, actual) -> wanted == null || wanted.isEmpty() || wanted.equals(actual);
        return anyOr.apply(toleration.getEffect(), taint.getEffect())
                && anyOr.apply(toleration.getKey(), taint.getKey())
                && ("Exists".equals(toleration.getOperator())
                        || requireNonNullElse(toleration.getValue(), "")
                                .equals(requireNonNullElse(taint.getValue(), "")));
    }

    private static Optional<Cause> ofResource(Place place, String resource, long count) {
        Vendor vendor = Vendor.ofResource(resource).orElseThrow();
        List<Advertised> own = Advertised.of(vendor, place.node().advertised());
        String live = own.stream()
                .filter(each -> each.count() > 0)
                .map(Advertised::resourceName)
                .collect(joining(", "));
        long allocatable = place.node().allocatable(resource);
        Optional<VendorView> gpus = Optional.ofNullable(place.inventory())
                .flatMap(inventory -> inventory.vendors().stream()
                        .filter(each -> each.vendor() == vendor)
                        .findFirst());
        if (allocatable == 0
                && live.isEmpty()
                && gpus.filter(VendorView::usable).isPresent()) {
            return Optional.of(
                    own.isEmpty()
                            ? Cause.blocking(
                                    "NoDevicePlugin",
                                    "The GPUs are usable, but no device plugin has ever offered " + resource + ".",
                                    "Install the " + vendor.id()
                                            + " device plugin, and let it tolerate the node's taints.")
                            : Cause.blocking(
                                    "NotAdvertised",
                                    "The GPUs are usable, but the node offers 0 of " + resource
                                            + ": its device plugin is down.",
                                    Reason.NOT_ADVERTISED.remedy()));
        }
        if (allocatable < count) {
            return Optional.of(Cause.blocking(
                    "TooFewDevices",
                    "The pod asks for " + count + " of " + resource + "; the node has " + allocatable
                            + (allocatable == 0 && !live.isEmpty() ? ", but offers " + live : "") + ".",
                    null));
        }
        Supply supply = place.supply();
        long unheld = supply.unheld(resource);
        if (unheld < count) {
            return Optional.of(Cause.blocking(
                    "NoFreeDevices",
                    "The pod asks for " + count + " of " + resource + "; other pods leave " + unheld + " of "
                            + allocatable + " free.",
                    null));
        }
        // Where no GPU is usable, that is said of the GPUs themselves.
        return Optional.ofNullable(place.inventory())
                .map(inventory -> inventory.sick().get(vendor))
                .filter(sick -> supply.offersSick(resource)
                        && gpus.filter(all -> !all.usable()).isEmpty())
                .map(sick -> new Cause(
                        sick.reason(),
                        false,
                        "The device plugin still offers a GPU that is not usable, and the pod may be given it. Usable and free: "
                                + supply.free(resource) + " of " + resource + ".",
                        sick.remedy().isEmpty() ? null : sick.remedy()));
    }

    private Optional<Cause> ofGpus(VendorView gpus) {
        if (!gpus.usable()) {
            String verdict = gpus.verdict() == Verdict.FALSE ? "are unusable: " : "could not be judged: ";
            return Optional.of(new Cause(
                    gpus.reason(),
                    false,
                    "The " + gpus.vendor().id() + " GPUs " + verdict + gpus.reason() + ".",
                    gpus.remedy()));
        }
        List<Long> lacking = RenderGroups.lacking(pod, gpus.renderGids());
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(new Cause(
                        "MissingRenderGroup",
                        false,
                        "The pod runs as a non-root user without the render group " + lacking
                                + ", so it cannot open /dev/kfd.",
                        "Add to the pod's spec: securityContext: {supplementalGroups: " + gpus.renderGids() + "}"));
    }
}
