package io.gpuinventory.plan;

import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.probe.nvidia.child.CudaAttribute;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The common GPU models, from models.txt and attributes.txt. */
public final class Catalogue {
    private static final List<DataTable.Row> ATTRIBUTES = DataTable.rows(Catalogue.class, "attributes.txt");
    private static final List<GpuModel> MODELS = DataTable.rows(Catalogue.class, "models.txt").stream()
            .map(Catalogue::model)
            .toList();

    private Catalogue() {}

    public static List<GpuModel> models() {
        return MODELS;
    }

    /** By its name or its product, whatever their case and punctuation; else all whose name starts so. */
    public static List<GpuModel> matching(String text) {
        String wanted = letters(text);
        List<GpuModel> exact = MODELS.stream()
                .filter(model -> letters(model.name()).equals(wanted)
                        || letters(model.product()).equals(wanted))
                .toList();
        return exact.isEmpty()
                ? MODELS.stream()
                        .filter(model -> letters(model.name().split("-")[0]).equals(wanted))
                        .toList()
                : exact;
    }

    public static GpuModel named(String name) {
        return MODELS.stream()
                .filter(model -> model.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static String letters(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]|nvidia|geforce|tesla|amd|instinct|radeon", "");
    }

    private static GpuModel model(DataTable.Row row) {
        Set<String> scopes = Set.of("all", row.get("arch"), row.get("name"));
        var attributes = new EnumMap<CudaAttribute, Long>(CudaAttribute.class);
        ATTRIBUTES.stream()
                .filter(attribute ->
                        Arrays.stream(attribute.get("for").split(" ")).anyMatch(scopes::contains))
                .forEach(attribute -> attributes.put(
                        CudaAttribute.valueOf(attribute.get("attribute")), Long.valueOf(attribute.get("value"))));
        List<Partition> partitions = row.find("partitions").stream()
                .flatMap(list -> Arrays.stream(list.split(" ")))
                .map(entry -> entry.split(":"))
                .map(parts ->
                        new Partition(parts[0], Integer.parseInt(parts[1]), Long.parseLong(parts[2]) * MemorySize.MIB))
                .toList();
        return new GpuModel(
                row.get("name"),
                row.get("id"),
                row.get("product"),
                GpuArch.parse(row.get("arch")).orElseThrow(),
                Integer.parseInt(row.get("units")),
                Long.parseLong(row.get("mib")) * MemorySize.MIB,
                row.find("linked").isPresent(),
                partitions,
                attributes);
    }
}
