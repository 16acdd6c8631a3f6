package io.gpuinventory.api.inventory;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.DataTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The short names of device ids, from device-models.txt. */
final class DeviceModels {
    /** By vendor and id. The operator looks up every GPU of every inventory. */
    private static final Map<String, List<DataTable.Row>> ROWS = index();

    private DeviceModels() {}

    static Optional<String> nameOf(Gpu gpu) {
        return ROWS.getOrDefault(gpu.vendor() + " " + gpu.deviceId(), List.of()).stream()
                .filter(row -> row.find("units")
                        .map(units -> Integer.valueOf(units).equals(gpu.computeUnits()))
                        .orElse(true))
                .findFirst()
                .map(row -> row.get("model"));
    }

    private static Map<String, List<DataTable.Row>> index() {
        var rows = new HashMap<String, List<DataTable.Row>>();
        for (DataTable.Row row : DataTable.rows(DeviceModels.class, "device-models.txt")) {
            for (String id : PlainText.entries(row.get("ids"))) {
                rows.computeIfAbsent(row.get("vendor") + " " + id, absent -> new ArrayList<>())
                        .add(row);
            }
        }
        return rows;
    }
}
