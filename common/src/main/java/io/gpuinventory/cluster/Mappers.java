package io.gpuinventory.cluster;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.inventory.GpuInventory;
import java.util.stream.Stream;

/** Makes JSON readers that take whatever an API server stores. A GPU's id, however long, becomes a name among the managed fields. */
final class Mappers {
    private static final int LARGER_THAN_ANY_OBJECT = 8 * 1024 * 1024;

    /** The client's, which lists and watches of whole objects share so that each model class is introspected once. It lives long, and so must not remember the names that it has seen. */
    static final ObjectMapper CLIENT = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(LARGER_THAN_ANY_OBJECT)
                    .build())
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build());

    /** Left to itself the client loads every model class that Kubernetes has, to learn their kinds. */
    static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization(CLIENT, false);

    static {
        Stream.of(Node.class, Pod.class, Status.class, GpuInventory.class)
                .forEach(SERIALIZATION::registerKubernetesResource);
    }

    private Mappers() {}

    /** Jackson's limits would end a whole list at one odd object, so {@link ObjectParser} applies them to each object instead. */
    static JsonFactory unlimited(boolean rememberNames) {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNameLength(LARGER_THAN_ANY_OBJECT)
                        .maxNestingDepth(LARGER_THAN_ANY_OBJECT)
                        .maxNumberLength(LARGER_THAN_ANY_OBJECT)
                        .build())
                .configure(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES, rememberNames)
                .build();
    }
}
