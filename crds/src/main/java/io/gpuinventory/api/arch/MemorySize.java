package io.gpuinventory.api.arch;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of GPU memory, as people write and read them. */
public final class MemorySize {
    public static final long MIB = 1L << 20;
    public static final long GIB = 1L << 30;
    public static final long GB = 1_000_000_000L;

    /** 40G, 40 GB, 80Gi, 512MiB. A unit is required: nobody means 40 bytes. */
    public static final String SYNTAX = "([0-9]{1,6}(?:[.][0-9]{1,3})?) *([mgt])(i?)b?";

    private static final Pattern TEXT = Pattern.compile(SYNTAX);

    private MemorySize() {}

    public static Optional<Long> parse(String text) {
        Matcher size = TEXT.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            return Optional.empty();
        }
        BigDecimal unit =
                BigDecimal.valueOf(size.group(3).isEmpty() ? 1000 : 1024).pow("mgt".indexOf(size.group(2)) + 2);
        return Optional.of(new BigDecimal(size.group(1)).multiply(unit).longValue());
    }

    /** To the nearest Gi, or Mi below 1Gi. */
    public static String rounded(long bytes) {
        return bytes < GIB ? Math.round((double) bytes / MIB) + "Mi" : Math.round((double) bytes / GIB) + "Gi";
    }
}
