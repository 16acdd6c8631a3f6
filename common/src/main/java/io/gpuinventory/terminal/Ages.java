package io.gpuinventory.terminal;

import java.time.Duration;
import java.time.Instant;

/** Times, as people say them. */
public final class Ages {
    private Ages() {}

    /** "45s", "12m", "9h", "3d". */
    public static String of(Instant then, Instant now) {
        Duration age = Duration.between(then, now);
        if (age.toMinutes() < 2) {
            return Math.max(0, age.toSeconds()) + "s";
        }
        return age.toHours() < 2 ? age.toMinutes() + "m" : age.toDays() < 2 ? age.toHours() + "h" : age.toDays() + "d";
    }
}
