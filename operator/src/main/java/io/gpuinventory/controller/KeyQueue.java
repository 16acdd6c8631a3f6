package io.gpuinventory.controller;

import java.time.Duration;

/** One controller's part of the work queue. A key that waits is never there twice. */
public interface KeyQueue {
    /** Also wakes a key that waits for a timer. */
    void add(String key);

    /** Puts it before this controller's other keys. */
    void addFirst(String key);

    /** For a key that is up to date, and must be looked at again after this time. The timer ends when the key next runs. */
    void addAfter(String key, Duration delay);
}
