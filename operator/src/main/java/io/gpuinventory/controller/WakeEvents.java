package io.gpuinventory.controller;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.ResourceCache;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets a controller wake a java-operator-sdk reconciler for a change that only our own watches see. */
public final class WakeEvents<P extends HasMetadata> extends AbstractEventSource<Void, P> {
    private volatile @Nullable ResourceCache<P> watched;

    public WakeEvents() {
        super(Void.class);
    }

    /** For the reconciler's prepareEventSources. */
    public List<EventSource<?, P>> prepare(EventSourceContext<P> context) {
        watched = context.getPrimaryCache();
        return List.of(this);
    }

    /** Returns false if the reconciler's watch has shown no object of this name. */
    public boolean wake(String name) {
        var id = new ResourceID(name);
        boolean known = requireNonNull(watched).contains(id);
        if (known) {
            getEventHandler().handleEvent(new Event(id));
        }
        return known;
    }

    @Override
    public Set<Void> getSecondaryResources(P primary) {
        return Set.of();
    }
}
