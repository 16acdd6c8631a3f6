package io.gpuinventory.hardware;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.api.arch.Gfx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a PCI device id or a graphics core version says of a GPU, for when KFD and sysfs do not. */
public final class AmdModels {
    private static final List<DataTable.Row> DEVICES = DataTable.rows(AmdModels.class, "devices.txt");
    private static final Map<String, DataTable.Row> CORES =
            DataTable.index(AmdModels.class, "graphics-cores.txt", "core");

    public record Model(String name, Gfx arch, boolean integrated) {}

    private AmdModels() {}

    /** Models that share an id differ in their CUs; the row without a count stands for the rest. */
    public static Optional<Model> find(@Nullable String deviceId, @Nullable Integer computeUnits) {
        return DEVICES.stream()
                .filter(row -> row.get("id").equals(deviceId))
                .filter(row -> row.find("cus")
                        .map(cus -> Integer.valueOf(cus).equals(computeUnits))
                        .orElse(true))
                .findFirst()
                .map(row -> new Model(
                        row.get("name"),
                        Gfx.parse(row.get("target")).orElseThrow(),
                        row.find("apu").isPresent()));
    }

    /** How many partitions the GPU has in CPX mode. */
    public static Optional<Integer> dies(@Nullable String deviceId) {
        return DEVICES.stream()
                .filter(row -> row.get("id").equals(deviceId))
                .flatMap(row -> row.find("dies").stream())
                .findFirst()
                .map(Integer::valueOf);
    }

    public static Optional<Gfx> targetOfCore(String version) {
        return Optional.ofNullable(CORES.get(version)).flatMap(row -> Gfx.parse(row.get("target")));
    }

    /** The gfx target of each device id in the table. */
    public static Map<String, Gfx> targets() {
        return DEVICES.stream()
                .collect(toMap(
                        row -> row.get("id"),
                        row -> Gfx.parse(row.get("target")).orElseThrow(),
                        (first, same) -> first));
    }
}
