package io.gpuinventory.image.source;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits between the tries of one download, and gives up after several in a row that gained nothing. */
final class Retries {
    private static final int MOST_IN_A_ROW = 6;

    /** A registry that asks for longer has a quota, and the user should hear of it now. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    /** A failure after which another try may do better. */
    static final class TransientFailure extends Exception {
        private final ImageFailure failure;
        private final Duration retryAfter;

        TransientFailure(ImageFailure failure, Duration retryAfter) {
            super(failure);
            this.failure = failure;
            this.retryAfter = retryAfter;
        }
    }

    private final Duration first;
    private final ScanBudget budget;
    private int inARow;

    Retries(Duration first, ScanBudget budget) {
        this.first = first;
        this.budget = budget;
    }

    /** Returns when it is time for the next try, and throws if there is to be none. */
    void after(TransientFailure failed) {
        if (++inARow > MOST_IN_A_ROW || failed.retryAfter.compareTo(LONGEST_WAIT) > 0) {
            throw failed.failure;
        }
        budget.pause(Collections.max(List.of(failed.retryAfter, first.multipliedBy(1L << (inARow - 1)))));
    }

    void progressed() {
        inARow = 0;
    }

    /** The header has seconds or a date. */
    static Duration retryAfter(@Nullable String header, Instant now) {
        String text = requireNonNullElse(header, "").strip();
        try {
            return text.matches("[0-9]{1,9}")
                    ? Duration.ofSeconds(Long.parseLong(text))
                    : Duration.between(now, ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
