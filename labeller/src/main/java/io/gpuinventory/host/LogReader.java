package io.gpuinventory.host;

import java.io.IOException;
import java.util.Optional;

/** A kernel log that is open, from its oldest record. */
public interface LogReader extends AutoCloseable {

    /** The next line. At the end a plain file gives none, until it has grown; the kernel's device waits. */
    Optional<String> next() throws IOException;

    /** Whether {@link #next} waits at the end, so that only silence shows that the end is reached. */
    default boolean waits() {
        return false;
    }

    /** False once another file has taken the log's place, or it has been emptied. */
    default boolean current() throws IOException {
        return true;
    }

    /** Ends a wait in another thread too. */
    @Override
    default void close() throws IOException {}
}
