package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.util.function.Consumer;

/** Lists a page at a time, so that a large cluster is never in memory whole. */
public final class Pages {
    private static final long SIZE = 250;

    private Pages() {}

    /** Returns the version of the list, from which a watch can go on. */
    public static <T extends HasMetadata> String forEach(
            Listable<? extends KubernetesResourceList<T>> source, Consumer<T> action) {
        String next = null;
        KubernetesResourceList<T> page;
        do {
            page = source.list(
                    new ListOptionsBuilder().withLimit(SIZE).withContinue(next).build());
            page.getItems().forEach(action);
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
        return page.getMetadata().getResourceVersion();
    }
}
