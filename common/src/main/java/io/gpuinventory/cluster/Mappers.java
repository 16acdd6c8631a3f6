package io.gpuinventory.cluster;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;

/** Makes JSON readers that take whatever an API server stores. A GPU's id, however long, becomes a name among the managed fields. */
final class Mappers {
    private static final int LARGER_THAN_ANY_OBJECT = 8 * 1024 * 1024;

    private Mappers() {}

    /** For a reader that lives long, and so must not remember the names that it has seen. */
    static JsonFactory forgetful() {
        return forOneUse()
                .rebuild()
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .build();
    }

    static JsonFactory forOneUse() {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNameLength(LARGER_THAN_ANY_OBJECT)
                        .build())
                .build();
    }
}
