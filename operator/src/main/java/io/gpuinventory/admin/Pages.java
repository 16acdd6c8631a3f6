package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.util.function.Consumer;

/** Lists a page at a time, so that a large cluster is never in memory whole. */
final class Pages {
    private static final long SIZE = 250;

    private Pages() {}

    static <T extends HasMetadata> void forEach(
            Listable<? extends KubernetesResourceList<T>> source, Consumer<T> action) {
        String next = null;
        do {
            KubernetesResourceList<T> page = source.list(
                    new ListOptionsBuilder().withLimit(SIZE).withContinue(next).build());
            page.getItems().forEach(action);
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
    }
}
