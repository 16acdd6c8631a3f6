package io.gpuinventory.status;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which namespaces and pods hold each pool. */
public record Holders(List<OfPool> pools, List<String> notSeen) {
    private static final String NO_POOL = "(in no pool)";
    private static final int LINES = 40;

    /** @param namespaces the one that holds most is first */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record OfPool(
            String name,
            @Nullable Long totalDevices,
            @Nullable Long freeDevices,
            List<OfNamespace> namespaces) {}

    public record OfNamespace(String name, long devices, List<PodDevices> pods) {}

    public static Holders of(ClusterSnapshot snapshot) {
        Map<String, List<PodDevices>> byPool = PodDevices.all(snapshot).stream()
                .collect(groupingBy(holding -> snapshot.poolOf(holding.node())
                        .map(pool -> pool.getMetadata().getName())
                        .orElse(NO_POOL)));
        Stream<OfPool> known = OverviewBuilder.pools(snapshot).stream()
                .map(pool -> new OfPool(
                        pool.name(),
                        pool.totalDevices(),
                        pool.freeDevices(),
                        namespaces(byPool.getOrDefault(pool.name(), List.of()))));
        Stream<OfPool> strays = Stream.ofNullable(byPool.get(NO_POOL))
                .map(holdings -> new OfPool(NO_POOL, null, null, namespaces(holdings)));
        return new Holders(Stream.concat(known, strays).toList(), ReadScope.describe(snapshot.unseen));
    }

    /** @param all whether it may take more than one screen */
    public void print(Screen screen, boolean all) {
        int rowsEach = all ? Integer.MAX_VALUE : Math.max(2, LINES / Math.max(1, pools.size()));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        int shown = 0;
        for (; shown < pools.size() && (all || rows.size() < LINES); shown++) {
            OfPool pool = pools.get(shown);
            List<@Nullable Object> start = Screen.row(
                    pool.name(),
                    Overview.PoolRow.bar(pool.totalDevices(), pool.freeDevices()),
                    Overview.PoolRow.free(pool.totalDevices(), pool.freeDevices()));
            for (List<@Nullable Object> holder : holderCells(pool.namespaces(), rowsEach, all)) {
                rows.add(Stream.concat(start.stream(), holder.stream()).toList());
                start = Screen.row("", "", "");
            }
        }
        screen.table("POOL HELD FREE NAMESPACE DEVICES PODS", rows);
        if (shown < pools.size()) {
            screen.line(Tone.FAINT.of(
                    "and " + PlainText.count(pools.size() - shown, "smaller pool") + ", which --all shows"));
        }
        NotSeen.print(screen, notSeen);
    }

    private static List<List<@Nullable Object>> holderCells(List<OfNamespace> namespaces, int mostRows, boolean all) {
        int named = namespaces.size() <= mostRows ? namespaces.size() : mostRows - 1;
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (OfNamespace namespace : namespaces.subList(0, named)) {
            List<String> pods = namespace.pods().stream().map(PodDevices::pod).toList();
            rows.add(Screen.row(
                    namespace.name(), namespace.devices(), all ? String.join(", ", pods) : PlainText.firstFew(pods)));
        }
        List<OfNamespace> rest = namespaces.subList(named, namespaces.size());
        if (!rest.isEmpty()) {
            rows.add(Screen.row(
                    Tone.FAINT.of(rest.size() + " more"),
                    rest.stream().mapToLong(OfNamespace::devices).sum(),
                    Tone.FAINT.of("which --all shows")));
        }
        return rows.isEmpty() ? List.of(Screen.row(null, null, null)) : rows;
    }

    private static List<OfNamespace> namespaces(List<PodDevices> holdings) {
        return holdings.stream().collect(groupingBy(PodDevices::namespace)).entrySet().stream()
                .map(same -> new OfNamespace(
                        same.getKey(),
                        same.getValue().stream().mapToLong(PodDevices::count).sum(),
                        same.getValue()))
                .sorted(Comparator.comparingLong(OfNamespace::devices)
                        .reversed()
                        .thenComparing(OfNamespace::name))
                .toList();
    }
}
