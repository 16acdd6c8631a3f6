package io.gpuinventory.view;

import static java.util.stream.Collectors.toUnmodifiableMap;

import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.dra.DraDriver;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** DRA's quantities, in thousandths, and small enough that no sum of them overflows. */
public final class Amounts {
    /** A petabyte. */
    public static final long MAX = 1_000_000_000_000_000_000L;

    private Amounts() {}

    /** An exponent of three digits would take long to work out. */
    public static long of(@Nullable Quantity quantity) {
        if (quantity == null || quantity.toString().matches(".*[eE]-[0-9]{3,}")) {
            return 0;
        }
        return quantity.toString().matches(".*[eE]\\+?[0-9]{3,}")
                ? MAX
                : quantity.getNumericalAmount()
                        .movePointRight(3)
                        .max(BigDecimal.ZERO)
                        .min(BigDecimal.valueOf(MAX))
                        .longValue();
    }

    /** By the driver's own spelling of each name. */
    public static Map<String, Long> of(DraDriver driver, Map<String, Quantity> quantities) {
        return quantities.entrySet().stream()
                .collect(toUnmodifiableMap(
                        entry -> driver.unqualified(entry.getKey()), entry -> of(entry.getValue()), Math::max));
    }
}
