package io.gpuinventory.supply;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.view.DeviceKind;
import io.gpuinventory.view.SliceView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The devices of one node that can still be allocated, in the order in which the scheduler tries them. It has no names
 * in it, so nodes in the same state share one. Devices that draw on the same counters are alternatives.
 *
 * @param counters what is left of each
 */
public record FreeDevices(List<FreeDevice> items, Map<String, Long> counters) {
    public static final FreeDevices EMPTY = new FreeDevices(List.of(), Map.of());

    /** @param candidate whether its GPU is among the node's candidates, which an iGPU beside a card is not */
    public record DeviceType(DeviceKind kind, boolean candidate) {
        /** Whether it counts in its node's pool. */
        public boolean forPools() {
            return candidate && kind.form() != DraDriver.Form.OTHER;
        }
    }

    /**
     * @param needs the counters that it has yet to take
     * @param shares what is left of it; null unless several claims can have it at once
     */
    public record FreeDevice(
            DeviceType deviceType,
            Map<String, Long> needs,
            @Nullable Map<String, SliceView.Capacity> shares) {
        /** How many claims for these amounts it can still serve. One that limits no amount counts once. */
        long claimsLeft(Map<String, Long> amounts) {
            if (shares == null) {
                return deviceType.kind().memoryBytes() >= amounts.getOrDefault(DeviceKind.MEMORY, 0L) / 1000 ? 1 : 0;
            }
            if (!shares.keySet().containsAll(amounts.keySet())) {
                return 0;
            }
            return shares.entrySet().stream()
                    .filter(left -> wanted(left, amounts) > 0)
                    .mapToLong(
                            left -> Math.min(Integer.MAX_VALUE, left.getValue().amount() / wanted(left, amounts)))
                    .min()
                    .orElse(1);
        }

        private Optional<FreeDevice> after(Map<String, Long> amounts) {
            return Optional.ofNullable(shares)
                    .map(before -> new FreeDevice(
                            deviceType,
                            Map.of(),
                            before.entrySet().stream()
                                    .collect(toMap(
                                            Map.Entry::getKey,
                                            left -> new SliceView.Capacity(
                                                    left.getValue().amount() - wanted(left, amounts),
                                                    left.getValue().usual())))));
        }

        private static long wanted(Map.Entry<String, SliceView.Capacity> left, Map<String, Long> amounts) {
            return amounts.getOrDefault(left.getKey(), left.getValue().usual());
        }
    }

    /**
     * How many claims for one such device the scheduler would place, one after the other.
     *
     * @param byShares whether a device that several can have counts for each of them
     */
    public long count(Predicate<DeviceType> wanted, boolean byShares) {
        var left = new HashMap<>(counters);
        long count = 0;
        for (FreeDevice item : items) {
            long claims = wanted.test(item.deviceType()) ? item.claimsLeft(Map.of()) : 0;
            if (claims > 0 && draw(item, left)) {
                count += byShares ? claims : 1;
            }
        }
        return count;
    }

    /** What is left after one request for several devices; empty if it cannot be met. */
    public Optional<FreeDevices> take(Predicate<DeviceType> wanted, long count, Map<String, Long> amounts) {
        // The scheduler backtracks where a large device is in the way of several small ones.
        return take(items, wanted, count, amounts)
                .or(() -> take(
                        items.stream()
                                .sorted(Comparator.comparingLong(
                                        item -> item.deviceType().kind().memoryBytes()))
                                .toList(),
                        wanted,
                        count,
                        amounts));
    }

    private Optional<FreeDevices> take(
            List<FreeDevice> order, Predicate<DeviceType> wanted, long count, Map<String, Long> amounts) {
        var left = new HashMap<>(counters);
        List<FreeDevice> rest = new ArrayList<>();
        long taken = 0;
        for (FreeDevice item : order) {
            if (taken < count && wanted.test(item.deviceType()) && item.claimsLeft(amounts) > 0 && draw(item, left)) {
                taken++;
                item.after(amounts).ifPresent(rest::add);
            } else {
                rest.add(item);
            }
        }
        return taken == count ? Optional.of(new FreeDevices(rest, left)) : Optional.empty();
    }

    /** Takes its counters, if they all fit. */
    private static boolean draw(FreeDevice item, Map<String, Long> left) {
        boolean fits = item.needs().entrySet().stream()
                .allMatch(need -> need.getValue() <= left.getOrDefault(need.getKey(), 0L));
        if (fits) {
            item.needs().forEach((counter, amount) -> left.merge(counter, -amount, Long::sum));
        }
        return fits;
    }
}
