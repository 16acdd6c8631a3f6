package io.gpuinventory.profile;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.view.DeviceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * NVIDIA compute capabilities in a row, as levels, that can all run a profile.
 *
 * @param driver the oldest that they need; null for any
 */
record CapabilityRange(int from, int to, @Nullable CudaVersion driver) {
    private static final int FIRST = 30;

    /** Far past every GPU. What holds there holds for all that come later. */
    private static final int LAST = 199;

    private static final int OPEN = 999;

    /** Asks the profile's own rules about every capability, so that a class cannot disagree with them. */
    static List<CapabilityRange> of(Requirements wanted) {
        List<CapabilityRange> ranges = new ArrayList<>();
        List<@Nullable CudaVersion> drivers = new ArrayList<>(wanted.telltaleDrivers());
        drivers.add(0, null);
        for (int level = FIRST; level <= LAST; level++) {
            for (CudaVersion driver : drivers) {
                if (wanted.takes(new Sm(level / 10, level % 10), driver)) {
                    CapabilityRange last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
                    boolean goesOn = last != null && last.to == level - 1 && Objects.equals(last.driver, driver);
                    ranges.add(new CapabilityRange(
                            goesOn ? ranges.remove(ranges.size() - 1).from : level,
                            level == LAST ? OPEN : level,
                            driver));
                    break;
                }
            }
        }
        return List.copyOf(ranges);
    }

    boolean takes(DeviceKind kind) {
        Sm capability = kind.capability();
        return (coversAll() || (capability != null && capability.level() >= from && capability.level() <= to))
                && (driver == null || (kind.cuda() != null && kind.cuda().compareTo(driver) >= 0));
    }

    /** In CEL, where cc and cuda are levels, and 0 for a device that does not say. */
    String expression() {
        String range = coversAll()
                ? "cc >= 0"
                : from == to ? "cc == " + from : "cc >= " + from + (to == OPEN ? "" : " && cc <= " + to);
        return driver == null ? range : range + " && cuda >= " + driver.level();
    }

    private boolean coversAll() {
        return from == FIRST && to == OPEN;
    }
}
