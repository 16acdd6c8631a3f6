package io.gpuinventory.host;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What each call into the driver returned, before any judgement. A key is the C function without its version suffix,
 * then the indices that it was called with: {@code nvmlDeviceGetName/0}.
 *
 * @param interruption why the calls ended early, if they did
 */
public record DriverReplies(
        Map<String, Reply> calls, @Nullable String interruption) {
    public static final DriverReplies NONE = new DriverReplies(Map.of(), null);

    private static final Pattern FIGURE = Pattern.compile("[0-9]{1,18}");

    /** The value is text, or numbers with spaces between. */
    public record Reply(int code, String value) {}

    public OptionalInt code(String call) {
        Reply reply = calls.get(call);
        return reply == null ? OptionalInt.empty() : OptionalInt.of(reply.code());
    }

    public boolean succeeded(String call) {
        return text(call).isPresent();
    }

    /** Empty unless the call succeeded. */
    public Optional<String> text(String call) {
        return Optional.ofNullable(calls.get(call))
                .filter(reply -> reply.code() == 0)
                .map(Reply::value);
    }

    public Optional<String> word(String call, int index) {
        return text(call)
                .map(value -> value.split(" "))
                .filter(words -> index < words.length)
                .map(words -> words[index]);
    }

    /** Empty for a negative number too: no figure that we ask for is one. */
    public Optional<Long> number(String call, int index) {
        return word(call, index).filter(word -> FIGURE.matcher(word).matches()).map(Long::valueOf);
    }

    public Optional<Long> number(String call) {
        return number(call, 0);
    }
}
