package io.gpuinventory.controller;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.scan.StoredImage;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the operator tells Prometheus of images and held pods. An image's name is no label: tenants choose those. */
public final class SteeringMetrics {
    private SteeringMetrics() {}

    public static void ofImages(Metrics metrics, List<StoredImage> images) {
        Map<String, Long> counts = images.stream()
                .map(StoredImage::status)
                .collect(groupingBy(
                        status -> status.hasAnswer() ? "read" : status.failure() != null ? "failed" : "waiting",
                        counting()));
        Stream.of("read", "failed", "waiting")
                .forEach(state -> metrics.gauge(
                        "images", "GpuImages in each state.", counts.getOrDefault(state, 0L), "state", state));
    }

    /** @param overdue those that should have been let go a minute ago or more */
    public static void ofHeldPods(Metrics metrics, long held, long overdue) {
        metrics.gauge("held_pods", "Pods that have our scheduling gate.", held);
        metrics.gauge(
                "held_pods_overdue", "Held pods that are past images.holdFor, and could not be released.", overdue);
    }
}
