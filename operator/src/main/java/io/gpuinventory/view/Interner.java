package io.gpuinventory.view;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Lets thousands of nodes hold one copy of an immutable value. A value that no one holds is let go. */
public final class Interner<T> {
    private final Map<T, WeakReference<T>> copies = new WeakHashMap<>();

    public synchronized T of(T value) {
        WeakReference<T> known = copies.get(value);
        T copy = known == null ? null : known.get();
        if (copy != null) {
            return copy;
        }
        copies.put(value, new WeakReference<>(value));
        return value;
    }
}
