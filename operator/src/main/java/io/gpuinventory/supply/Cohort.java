package io.gpuinventory.supply;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Nodes that differ only in their names and in what is free. Pools and profiles are sums over cohorts, not over nodes. */
public final class Cohort {

    /**
     * What its nodes have in common.
     *
     * @param model the Node's own label, which an older labeller does not write
     * @param kept the profiles whose label they keep, though they do not match now
     * @param published what DRA offers on each, with how many of it are usable
     */
    public record Traits(
            NodeShape shape,
            @Nullable PoolSpec pool,
            InventoryView.GpuCounts candidates,
            @Nullable String model,
            List<Offer> offers,
            List<PodHint.Toleration> tolerations,
            Set<String> kept,
            Map<FreeDevices.DeviceType, Integer> published) {}

    /** @param free for each of the offers
     * @param total the devices of its candidates that would be free if no pod held any
     */
    public record CohortNode(
            String name, Traits traits, boolean available, List<Long> free, FreeDevices freeDevices, long total) {
        public CohortNode with(Traits equal) {
            return new CohortNode(name, equal, available, free, freeDevices, total);
        }

        public static CohortNode of(
                GpuNode node,
                Supply supply,
                InventoryView inventory,
                List<PodHint.Toleration> tolerations,
                Set<String> kept) {

            List<Offer> offers = inventory.vendors().stream()
                    .flatMap(gpus -> supply.plugins().offers(gpus).stream())
                    .toList();
            boolean open = node.takesPods();
            return new CohortNode(
                    node.name(),
                    new Traits(
                            inventory.shape(),
                            inventory.pool(),
                            inventory.candidates(),
                            node.node().model(),
                            offers,
                            tolerations,
                            kept,
                            supply.dra().published()),
                    node.available(),
                    offers.stream()
                            .map(offer -> open
                                            && offer.resourceName() != null
                                            && offer.gpus().usable()
                                    ? supply.plugins().free(offer.resourceName())
                                    : 0)
                            .toList(),
                    open ? supply.dra().free() : FreeDevices.EMPTY,
                    open ? supply.total() : 0);
        }
    }

    /** Many profiles want the same of a cohort's few kinds of device. */
    private record Demand(Set<FreeDevices.DeviceType> deviceTypes, boolean byShares) {
        long freeIn(FreeDevices freeDevices) {
            return freeDevices.count(deviceTypes::contains, byShares);
        }
    }

    private static final int MAX_DEMANDS = 256;

    private final Traits traits;
    private final NavigableSet<String> names = new TreeSet<>();
    private final List<CohortOffer> cohortOffers;
    private final Multiset<FreeDevices> freeDeviceSets = new Multiset<>();

    /** How many nodes have each number of free devices. Kept up node by node, since under dynamic MIG few nodes have the same free devices. */
    private final Map<Demand, Multiset<Long>> freeByDemand = new HashMap<>();

    private int available;
    private long total;

    public Cohort(Traits traits) {
        this.traits = traits;
        cohortOffers = traits.offers().stream()
                .map(offer -> new CohortOffer(traits, offer, new Multiset<>()))
                .toList();
    }

    /** @param change 1 for a node that joins, -1 for one that leaves */
    public void count(CohortNode member, int change) {
        if (change > 0) {
            names.add(member.name());
        } else {
            names.remove(member.name());
        }
        available += member.available() ? change : 0;
        freeDeviceSets.count(member.freeDevices(), change);
        freeByDemand.forEach((demand, free) -> free.count(demand.freeIn(member.freeDevices()), change));
        total += change * member.total();
        for (int i = 0; i < cohortOffers.size(); i++) {
            cohortOffers.get(i).free().count(member.free().get(i), change);
        }
    }

    public Traits traits() {
        return traits;
    }

    public int size() {
        return names.size();
    }

    public int available() {
        return available;
    }

    public long total() {
        return total;
    }

    public Stream<String> examples() {
        return names.stream().limit(PlainText.EXAMPLES);
    }

    /** What device plugins offer. */
    public List<CohortOffer> cohortOffers() {
        return cohortOffers;
    }

    /**
     * What a DeviceClass can get here, for each vendor that publishes a type of device which it wants.
     *
     * @param byShares whether a device that several claims can have counts for each
     */
    public List<CohortOffer> claimOffers(
            String deviceClassName, Predicate<FreeDevices.DeviceType> wanted, boolean byShares) {
        List<CohortOffer> found = new ArrayList<>();
        for (VendorView gpus : traits.shape().vendors()) {
            Set<FreeDevices.DeviceType> own = traits.published().keySet().stream()
                    .filter(deviceType ->
                            deviceType.kind().driver().vendor() == gpus.vendor() && wanted.test(deviceType))
                    .collect(toSet());
            if (!own.isEmpty()) {
                found.add(new CohortOffer(
                        traits, new Offer(gpus, null, deviceClassName), free(new Demand(own, byShares))));
            }
        }
        return found;
    }

    private Multiset<Long> free(Demand demand) {
        if (freeByDemand.size() > MAX_DEMANDS) {
            freeByDemand.clear();
        }
        return freeByDemand.computeIfAbsent(demand, absent -> {
            var free = new Multiset<Long>();
            freeDeviceSets.counts().forEach((freeDevices, nodes) -> free.count(demand.freeIn(freeDevices), nodes));
            return free;
        });
    }
}
