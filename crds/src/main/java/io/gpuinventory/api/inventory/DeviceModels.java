package io.gpuinventory.api.inventory;

import io.gpuinventory.api.arch.DataTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The short names of device ids, from device-models.txt. */
final class DeviceModels {
    private static final List<DataTable.Row> ROWS = DataTable.rows(DeviceModels.class, "device-models.txt");

    private DeviceModels() {}

    static Optional<String> nameOf(Gpu gpu) {
        return ROWS.stream()
                .filter(row -> row.get("vendor").equals(gpu.vendor())
                        && Arrays.asList(row.get("ids").split(" ")).contains(gpu.deviceId()))
                .filter(row -> row.find("units")
                        .map(units -> Integer.valueOf(units).equals(gpu.computeUnits()))
                        .orElse(true))
                .findFirst()
                .map(row -> row.get("model"));
    }
}
