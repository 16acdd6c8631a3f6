package io.gpuinventory.demo;

import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;

/** Adds to fabric8's API server the two things that a drain needs of it: evictions, and the list of one node's pods. */
final class EvictingDispatcher extends KubernetesCrudDispatcher {
    /** The server selects by labels only, so a pod that runs on a node repeats the node's name in this one. */
    static final String NODE_LABEL = "node";

    private static final String EVICTION = "/eviction";

    @Override
    public MockResponse handleGet(String path) {
        return super.handleGet(path.replace("fieldSelector=spec.nodeName", "labelSelector=" + NODE_LABEL));
    }

    @Override
    public MockResponse handleWatch(String path) {
        MockResponse response = super.handleWatch(path);
        return response.withWebSocketUpgrade(new LingeringWatch(response.getWebSocketListener()));
    }

    @Override
    public MockResponse handleCreate(RecordedRequest request) {
        return request.getPath().endsWith(EVICTION)
                ? handleDelete(request.getPath().replace(EVICTION, ""))
                : super.handleCreate(request);
    }
}
