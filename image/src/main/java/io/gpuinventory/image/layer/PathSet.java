package io.gpuinventory.image.layer;

import java.util.Arrays;

/** Paths as 64-bit hashes, so that millions take little room. Whoever forges a collision misreads only their own image. */
final class PathSet {
    private long[] hashes;
    private int size;
    private boolean sorted;

    PathSet() {
        this(new long[0]);
    }

    PathSet(long[] hashes) {
        this.hashes = hashes;
        size = hashes.length;
    }

    void add(String path) {
        if (size == hashes.length) {
            hashes = Arrays.copyOf(hashes, Math.max(16, size + size / 2));
        }
        hashes[size++] = hash(path);
        sorted = false;
    }

    boolean has(String path) {
        if (!sorted) {
            Arrays.sort(hashes, 0, size);
            sorted = true;
        }
        return Arrays.binarySearch(hashes, 0, size, hash(path)) >= 0;
    }

    /** Whether it has a folder that the path is in, the root among them. */
    boolean hasAbove(String path) {
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (has(path.substring(0, slash))) {
                return true;
            }
        }
        return false;
    }

    long[] toArray() {
        return Arrays.copyOf(hashes, size);
    }

    /** FNV-1a. */
    private static long hash(String path) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < path.length(); i++) {
            hash = (hash ^ path.charAt(i)) * 0x100000001b3L;
        }
        return hash;
    }
}
