package io.gpuinventory.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up all nodes. */
public final class Fleet {

    private static final int MAX_LIST = 50;

    private Fleet() {}

    public static FleetStatus status(List<GpuNode> nodes, Condition.Stamp stamp) {
        int gpus =
                nodes.stream().mapToInt(node -> node.inventory().gpus().all()).sum();
        int usable = nodes.stream()
                .mapToInt(node -> node.inventory().gpus().usable())
                .sum();
        int withGpus = (int)
                nodes.stream().filter(node -> node.inventory().gpus().all() > 0).count();
        List<VendorView> vendors = nodes.stream()
                .flatMap(node -> node.inventory().vendors().stream())
                .toList();
        var unusable = new TreeMap<String, Map<String, String>>();
        var hostnames = new TreeMap<String, String>();
        for (GpuNode node : nodes) {
            node.inventory().vendors().stream()
                    .filter(own -> own.verdict() == Verdict.FALSE)
                    .forEach(own -> {
                        unusable.computeIfAbsent(own.vendor().id(), absent -> new TreeMap<>())
                                .put(node.name(), own.reason());
                        Optional.ofNullable(node.node().hostname())
                                .filter(hostname -> !hostname.equals(node.name()))
                                .ifPresent(hostname -> hostnames.put(hostname, node.name()));
                    });
        }
        String counted = usable + " of " + PlainText.count(gpus, "GPU") + " usable, on "
                + PlainText.count(withGpus, "node") + ".";
        return new FleetStatus(
                withGpus,
                gpus,
                usable,
                problems(nodes),
                drivers(vendors),
                buildTargets(vendors),
                unusable,
                hostnames,
                remedies(vendors),
                vendors.stream()
                        .filter(VendorView::usable)
                        .flatMap(own -> own.renderGids().stream())
                        .distinct()
                        .sorted()
                        .limit(MAX_LIST)
                        .toList(),
                List.of(stamp.ready(
                        usable > 0, usable > 0 ? "GpusUsable" : gpus > 0 ? "NoUsableGpu" : "NoGpu", counted)));
    }

    private static List<FleetStatus.Problem> problems(List<GpuNode> nodes) {
        var byReason = new TreeMap<String, List<GpuNode>>();
        nodes.forEach(node -> node.inventory()
                .remedies()
                .keySet()
                .forEach(reason -> byReason.computeIfAbsent(reason, absent -> new ArrayList<>())
                        .add(node)));
        return byReason.entrySet().stream()
                .map(entry -> new FleetStatus.Problem(
                        entry.getKey(),
                        entry.getValue().size(),
                        entry.getValue().stream()
                                .limit(PlainText.EXAMPLES)
                                .map(GpuNode::name)
                                .toList(),
                        remedy(
                                entry.getKey(),
                                entry.getValue().stream()
                                        .map(node -> node.inventory().remedies().get(entry.getKey()))
                                        .distinct()
                                        .toList())))
                .sorted(Comparator.comparingInt(FleetStatus.Problem::count).reversed())
                .limit(MAX_LIST)
                .toList();
    }

    /** A remedy for each node would overflow etcd, so the policies look up node to reason, then reason to remedy. */
    private static Map<String, String> remedies(List<VendorView> vendors) {
        var remedies = new TreeMap<String, String>();
        vendors.stream()
                .filter(own -> own.verdict() == Verdict.FALSE)
                .collect(groupingBy(VendorView::reason, mapping(VendorView::remedy, toSet())))
                .forEach((reason, all) -> Optional.ofNullable(
                                remedy(reason, all.stream().sorted().toList()))
                        .ifPresent(remedy -> remedies.put(reason, remedy)));
        return remedies;
    }

    /** The nodes' own where they agree; else the general one. */
    private static @Nullable String remedy(String reason, List<String> distinct) {
        String remedy = distinct.size() == 1
                ? distinct.get(0)
                : Reason.of(reason).map(Reason::remedy).orElse(distinct.get(0))
                        + " (For one node: kubectl get gpuinventory <node> -o yaml)";
        return remedy.isEmpty() ? null : PlainText.line(remedy, 400);
    }

    private static List<FleetStatus.Driver> drivers(List<VendorView> vendors) {
        return vendors.stream()
                .filter(own -> own.driverVersion() != null)
                .collect(groupingBy(
                        own -> new FleetStatus.Driver(
                                own.vendor().id(),
                                requireNonNull(own.driverVersion()),
                                Objects.toString(own.cuda(), null),
                                0),
                        counting()))
                .entrySet()
                .stream()
                .map(same -> new FleetStatus.Driver(
                        same.getKey().vendor(),
                        same.getKey().version(),
                        same.getKey().cudaVersion(),
                        same.getValue().intValue()))
                .sorted(Comparator.comparingInt(FleetStatus.Driver::nodeCount)
                        .reversed()
                        .thenComparing(FleetStatus.Driver::toString))
                .limit(MAX_LIST)
                .toList();
    }

    private static FleetStatus.@Nullable BuildTargets buildTargets(List<VendorView> vendors) {
        List<VendorView> live =
                vendors.stream().filter(own -> own.verdict() != Verdict.FALSE).toList();
        Set<GpuArch> archs = live.stream().flatMap(own -> own.archs().stream()).collect(toSet());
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
        Stream<CudaVersion> limits = Stream.concat(
                live.stream().map(VendorView::cuda).filter(Objects::nonNull),
                sms.stream().flatMap(sm -> sm.lastCuda().stream()));
        return archs.isEmpty()
                ? null
                : new FleetStatus.BuildTargets(
                        sms.isEmpty() ? null : sms.stream().map(Sm::dotted).collect(joining(";")),
                        gfx.isEmpty() ? null : String.join(";", gfx),
                        limits.min(Comparator.naturalOrder())
                                .map(CudaVersion::toString)
                                .orElse(null));
    }
}
