package io.gpuinventory.supply;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.Shape;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Nodes that differ only in their names and in what is free. Pools and profiles are sums over cohorts, not over nodes. */
public final class Cohort {

    /**
     * What its nodes have in common.
     *
     * @param model the Node's own label, which an older labeller does not write
     * @param kept the profiles whose label they keep, though they do not match now
     */
    public record Traits(
            Shape shape,
            @Nullable PoolSpec pool,
            InventoryView.Counts candidates,
            @Nullable String model,
            List<Offer> offers,
            List<PodHint.Toleration> tolerations,
            Set<String> kept) {}

    /** @param free for each of the offers */
    public record Member(String name, Traits traits, boolean available, List<Long> free) {

        public static Member of(
                GpuNode node, InventoryView inventory, List<PodHint.Toleration> tolerations, Set<String> kept) {
            Supply supply = Supply.of(node);
            List<Offer> offers = inventory.vendors().stream()
                    .flatMap(gpus -> supply.offers(gpus).stream())
                    .toList();
            boolean available = node.available();
            return new Member(
                    node.name(),
                    new Traits(
                            inventory.shape(),
                            inventory.pool(),
                            inventory.candidates(),
                            node.node().model(),
                            offers,
                            tolerations,
                            kept),
                    available,
                    offers.stream()
                            .map(offer -> available
                                            && offer.resourceName() != null
                                            && offer.gpus().usable()
                                    ? supply.free(offer.resourceName())
                                    : 0)
                            .toList());
        }
    }

    private final Traits traits;
    private final NavigableSet<String> names = new TreeSet<>();
    private final List<Lot> lots;
    private int available;

    public Cohort(Traits traits) {
        this.traits = traits;
        lots = traits.offers().stream()
                .map(offer -> new Lot(traits, offer, new Tally<>()))
                .toList();
    }

    /** @param change 1 for a node that joins, -1 for one that leaves */
    public void count(Member member, int change) {
        if (change > 0) {
            names.add(member.name());
        } else {
            names.remove(member.name());
        }
        available += member.available() ? change : 0;
        for (int i = 0; i < lots.size(); i++) {
            lots.get(i).free().count(member.free().get(i), change);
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

    public Stream<String> examples() {
        return names.stream().limit(PlainText.EXAMPLES);
    }

    public List<Lot> lots() {
        return lots;
    }
}
