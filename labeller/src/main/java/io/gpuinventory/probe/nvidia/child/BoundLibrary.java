package io.gpuinventory.probe.nvidia.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import io.gpuinventory.host.DriverReplies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** A driver library, whose functions all return an int code and answer through pointers. Every call is logged. */
final class BoundLibrary {
    /** NVML's FUNCTION_NOT_FOUND; it stands for a missing symbol in libcuda too. */
    private static final int NOT_FOUND = 13;
    /** With these an older version of the function may still answer. */
    private static final Set<Integer> TRY_OLDER = Set.of(2, 3, NOT_FOUND, 25);
    /** Lazy and local: both libraries may be loaded, and neither needs the other's symbols. */
    private static final int RTLD_LAZY = 1;

    private final CallLog log;
    private final NativeLibrary library;

    private BoundLibrary(CallLog log, NativeLibrary library) {
        this.log = log;
        this.library = library;
    }

    /** Loads JNA's own library. Of a failure it gives the last words only, since the path before them is new each time. */
    static DriverReplies.Reply start() {
        try {
            buffer();
            return new DriverReplies.Reply(0, "");
        } catch (LinkageError e) {
            String message = String.valueOf(e.getMessage());
            return new DriverReplies.Reply(
                    1, message.substring(message.lastIndexOf(':') + 1).strip());
        }
    }

    static Optional<BoundLibrary> load(CallLog log, String name, String path) {
        var loaded = new AtomicReference<NativeLibrary>();
        log.record("dlopen/" + name, () -> {
            try {
                loaded.set(NativeLibrary.getInstance(path, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY)));
                return new DriverReplies.Reply(0, "");
            } catch (UnsatisfiedLinkError e) {
                // JNA puts dlopen's own words on the second line.
                List<String> lines = String.valueOf(e.getMessage()).lines().toList();
                return new DriverReplies.Reply(1, lines.get(Math.min(1, lines.size() - 1)));
            }
        });
        return Optional.ofNullable(loaded.get()).map(library -> new BoundLibrary(log, library));
    }

    /** Zeroed, and larger than any answer. */
    static Memory buffer() {
        var memory = new Memory(512);
        memory.clear();
        return memory;
    }

    static String text(Memory memory, int offset, int length) {
        String text = new String(memory.getByteArray(offset, length), UTF_8);
        int end = text.indexOf('\0');
        return end < 0 ? text : text.substring(0, end);
    }

    /**
     * Calls the first of the function's versions that answers.
     *
     * @param key the function, then the indices that tell this call from its like: nvmlDeviceGetName/0
     * @param versions suffixes of the C name, newest first
     * @param value reads the answer, if the call succeeds
     */
    boolean call(String key, List<String> versions, Supplier<Object> value, Object... arguments) {
        String name = key.split("/", 2)[0];
        List<String> symbols = new ArrayList<>();
        for (String version : versions) {
            symbols.add(name.concat(version));
        }
        return callAs(key, symbols, value, arguments);
    }

    boolean call(String key, Supplier<Object> value, Object... arguments) {
        return call(key, List.of(""), value, arguments);
    }

    /** For a function that succeeds as a whole, and has a code of its own for each entry. */
    boolean callForEntry(String key, IntSupplier entryCode, Supplier<Object> value, Object... arguments) {
        return log.record(key, () -> {
                            int whole = invoke(key.split("/", 2)[0], arguments).orElse(NOT_FOUND);
                            int code = whole == 0 ? entryCode.getAsInt() : whole;
                            return new DriverReplies.Reply(
                                    code, code == 0 ? value.get().toString() : "");
                        })
                        .code()
                == 0;
    }

    /** For a function that is logged under another name than its own: the first of these that answers. */
    boolean callAs(String key, List<String> symbols, Supplier<Object> value, Object... arguments) {
        return log.record(key, () -> {
                            int code = NOT_FOUND;
                            for (String symbol : symbols) {
                                if (TRY_OLDER.contains(code)) {
                                    code = invoke(symbol, arguments).orElse(code);
                                }
                            }
                            return new DriverReplies.Reply(
                                    code, code == 0 ? value.get().toString() : "");
                        })
                        .code()
                == 0;
    }

    private OptionalInt invoke(String symbol, Object[] arguments) {
        Function function;
        try {
            function = library.getFunction(symbol);
        } catch (UnsatisfiedLinkError e) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(function.invokeInt(arguments));
    }
}
