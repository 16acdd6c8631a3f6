package io.gpuinventory.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.supply.Multiset;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeEquipment;
import io.gpuinventory.view.VendorView;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running totals of all nodes. */
public final class Fleet {
    private static final int MAX_LIST = 50;

    /** etcd takes 1.5 MiB. The API server records each key of a map a second time, among the managed fields. */
    private static final int MAX_UNUSABLE_BYTES = 1_250_000;

    static final int BYTES_AROUND_AN_ENTRY = 16;

    private static final String FIND_THE_LABELLER =
            "See whether a labeller runs there, and read its log: kubectl get pods -A -l app.kubernetes.io/component=labeller --field-selector spec.nodeName=<node>";

    /**
     * What one node adds.
     *
     * @param hostname its hostname label, where that is not its name
     * @param problems the remedies, by reason
     */
    public record NodeContribution(
            String name,
            @Nullable String hostname,
            InventoryView.GpuCounts gpus,
            List<VendorView> vendors,
            Map<String, String> problems,
            @Nullable NodeEquipment equipment,
            @Nullable String instanceType) {
        public static NodeContribution of(GpuNode node) {
            InventoryView inventory = node.inventory();
            Map<String, String> problems = inventory == null ? Map.of() : inventory.remedies();
            if (!node.reporting()
                    && (node.dra().publishes()
                            || node.node().advertised().stream().anyMatch(resource -> resource.count() > 0))) {
                problems = new HashMap<>(problems);
                problems.put(FleetStatus.NOT_REPORTING, FIND_THE_LABELLER);
            }
            return new NodeContribution(
                    node.name(),
                    node.name().equals(node.node().hostname())
                            ? null
                            : node.node().hostname(),
                    inventory == null ? new InventoryView.GpuCounts(0, 0) : inventory.gpus(),
                    inventory == null ? List.of() : inventory.vendors(),
                    problems,
                    inventory == null ? null : inventory.equipment(),
                    node.node().instanceType());
        }
    }

    private record ProblemNodes(NavigableSet<String> nodes, Multiset<String> remedies) {}

    private record Unusable(String reason, @Nullable String hostname) {}

    private final Multiset<VendorView> vendors = new Multiset<>();
    private final Map<String, ProblemNodes> problems = new HashMap<>();

    /** AMD's come first, since admission is for those unless it is told otherwise. */
    private final Map<Vendor, NavigableMap<String, Unusable>> unusable = new EnumMap<>(Vendor.class);

    private final PeerGroups peers = new PeerGroups();
    private int nodes;
    private int gpus;
    private int usable;
    private Map<String, String> steeredImages = Map.of();

    /** @param change 1 for a share that comes, -1 for one that goes */
    public void count(NodeContribution share, int change) {
        nodes += share.gpus().all() > 0 ? change : 0;
        gpus += change * share.gpus().all();
        usable += change * share.gpus().usable();
        Optional.ofNullable(share.equipment())
                .ifPresent(equipment -> peers.count(share.name(), equipment, share.instanceType(), change));
        for (VendorView own : share.vendors()) {
            vendors.count(own, change);
            if (own.verdict() == Verdict.FALSE) {
                unusable.computeIfAbsent(own.vendor(), absent -> new TreeMap<>())
                        .compute(
                                share.name(),
                                (name, before) -> change > 0 ? new Unusable(own.reason(), share.hostname()) : null);
            }
        }
        share.problems().forEach((reason, remedy) -> {
            ProblemNodes problem =
                    problems.computeIfAbsent(reason, absent -> new ProblemNodes(new TreeSet<>(), new Multiset<>()));
            problem.remedies().count(remedy, change);
            if (change > 0) {
                problem.nodes().add(share.name());
            } else if (problem.nodes().remove(share.name()) && problem.nodes().isEmpty()) {
                problems.remove(reason);
            }
        });
    }

    /** Takes the profile that steers each name of an image. Returns whether that changes anything. */
    public boolean steer(Map<String, String> images) {
        boolean changed = !images.equals(steeredImages);
        steeredImages = images;
        return changed;
    }

    public FleetStatus status(Condition.Stamp stamp) {
        var reasons = new TreeMap<String, Map<String, String>>();
        var hostnames = new TreeMap<String, String>();
        int omitted = listUnusable(reasons, hostnames);
        String counted =
                usable + " of " + PlainText.count(gpus, "GPU") + " usable, on " + PlainText.count(nodes, "node") + "."
                        + (omitted == 0
                                ? ""
                                : " unusableNodes leaves out " + omitted
                                        + " for lack of room, and admission does not know of those.");
        return new FleetStatus(
                nodes,
                gpus,
                usable,
                problems(),
                drivers(),
                BuildAdvice.of(vendors.counts().keySet()),
                reasons,
                hostnames,
                remedies(),
                vendors.counts().keySet().stream()
                        .filter(VendorView::usable)
                        .flatMap(own -> own.driver().renderGids().stream())
                        .distinct()
                        .sorted()
                        .limit(MAX_LIST)
                        .toList(),
                List.of(stamp.ready(
                        usable > 0, usable > 0 ? "GpusUsable" : gpus > 0 ? "NoUsableGpu" : "NoGpu", counted)),
                omitted == 0 ? null : omitted,
                steeredImages);
    }

    /** Returns how many did not fit. */
    private int listUnusable(Map<String, Map<String, String>> reasons, Map<String, String> hostnames) {
        int left = unusable.values().stream().mapToInt(Map::size).sum();
        int bytes = 0;
        for (Map.Entry<Vendor, NavigableMap<String, Unusable>> vendor : unusable.entrySet()) {
            for (Map.Entry<String, Unusable> node : vendor.getValue().entrySet()) {
                String name = node.getKey();
                String hostname = node.getValue().hostname();
                bytes += 2 * name.length()
                        + node.getValue().reason().length()
                        + BYTES_AROUND_AN_ENTRY
                        + (hostname == null ? 0 : 2 * hostname.length() + name.length() + BYTES_AROUND_AN_ENTRY);
                if (bytes > MAX_UNUSABLE_BYTES) {
                    return left;
                }
                left--;
                reasons.computeIfAbsent(vendor.getKey().id(), absent -> new TreeMap<>())
                        .put(name, node.getValue().reason());
                if (hostname != null) {
                    hostnames.put(hostname, name);
                }
            }
        }
        return left;
    }

    private List<FleetStatus.Problem> problems() {
        Stream<FleetStatus.Problem> ofNodes = knownFirst(problems.keySet()).map(reason -> {
            ProblemNodes problem = requireNonNull(problems.get(reason));
            return new FleetStatus.Problem(
                    reason,
                    problem.nodes().size(),
                    problem.nodes().stream().limit(PlainText.EXAMPLES).toList(),
                    Optional.ofNullable(
                                    remedy(reason, problem.remedies().counts().keySet()))
                            .map(remedy -> problem.nodes().size() == 1
                                    ? remedy.replace("<node>", problem.nodes().first())
                                    : remedy)
                            .orElse(null));
        });
        return Stream.concat(ofNodes, peers.problem().stream())
                .sorted(Comparator.comparingInt(FleetStatus.Problem::count)
                        .reversed()
                        .thenComparing(FleetStatus.Problem::reason))
                .toList();
    }

    /** A remedy for each node would overflow etcd, so the policies look up node to reason, then reason to remedy. */
    private Map<String, String> remedies() {
        Map<String, Set<String>> byReason = vendors.counts().keySet().stream()
                .filter(own -> own.verdict() == Verdict.FALSE)
                .collect(groupingBy(VendorView::reason, mapping(VendorView::remedy, toSet())));
        var remedies = new TreeMap<String, String>();
        knownFirst(byReason.keySet())
                .forEach(reason -> Optional.ofNullable(remedy(reason, requireNonNull(byReason.get(reason))))
                        .ifPresent(remedy -> remedies.put(reason, remedy)));
        return remedies;
    }

    /** Reasons that someone made up must not push ours out. */
    private static Stream<String> knownFirst(Set<String> reasons) {
        return reasons.stream()
                .sorted(Comparator.comparing((String reason) ->
                                Reason.of(reason).isEmpty() && !reason.equals(FleetStatus.NOT_REPORTING))
                        .thenComparing(reason -> reason))
                .limit(MAX_LIST);
    }

    /** The nodes' own where they agree; else the general one. */
    private static @Nullable String remedy(String reason, Set<String> distinct) {
        String remedy = distinct.size() == 1
                ? distinct.iterator().next()
                : Reason.of(reason).map(Reason::remedy).orElse(Collections.min(distinct))
                        + " (For one node: kubectl get gpuinventory <node> -o yaml)";
        return remedy.isEmpty() ? null : PlainText.line(remedy, 400);
    }

    private List<FleetStatus.Driver> drivers() {
        var counts = new HashMap<FleetStatus.Driver, Integer>();
        vendors.counts()
                .forEach((own, count) -> Optional.ofNullable(own.driver().version())
                        .ifPresent(version -> counts.merge(
                                new FleetStatus.Driver(
                                        own.vendor().id(),
                                        version,
                                        Objects.toString(own.driver().cuda(), null),
                                        0),
                                count,
                                Integer::sum)));
        return counts.entrySet().stream()
                .map(same -> new FleetStatus.Driver(
                        same.getKey().vendor(),
                        same.getKey().version(),
                        same.getKey().cudaVersion(),
                        same.getValue()))
                .sorted(Comparator.comparingInt(FleetStatus.Driver::nodeCount)
                        .reversed()
                        .thenComparing(FleetStatus.Driver::toString))
                .limit(MAX_LIST)
                .toList();
    }

    /** The nodes that have GPUs. */
    public int nodeCount() {
        return nodes;
    }
}
