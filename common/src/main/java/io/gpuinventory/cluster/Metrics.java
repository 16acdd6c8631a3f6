package io.gpuinventory.cluster;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One scrape. It is made from the current state, so no series outlives its GPU or pool. Labels are name, value, name, value. */
public final class Metrics {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final String PREFIX = "gpu_inventory_";

    private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
    private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();

    private final Map<String, InfoSnapshot.Builder> infos = new HashMap<>();

    /** An unknown value is left out. */
    public void gauge(String name, String help, @Nullable Number value, String... labels) {
        if (value != null) {
            gauges.computeIfAbsent(
                            name,
                            absent ->
                                    GaugeSnapshot.builder().name(PREFIX + name).help(help))
                    .dataPoint(GaugeDataPointSnapshot.builder()
                            .value(value.doubleValue())
                            .labels(Labels.of(labels))
                            .build());
        }
    }

    /** The name gains _total. */
    public void counter(String name, String help, double value, String... labels) {
        counters.computeIfAbsent(
                        name,
                        absent -> CounterSnapshot.builder().name(PREFIX + name).help(help))
                .dataPoint(CounterDataPointSnapshot.builder()
                        .value(value)
                        .labels(Labels.of(labels))
                        .build());
    }

    /** The name gains _info, and the value is 1. */
    public void info(String name, String help, String... labels) {
        infos.computeIfAbsent(
                        name,
                        absent -> InfoSnapshot.builder().name(PREFIX + name).help(help))
                .dataPoint(InfoSnapshot.InfoDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .build());
    }

    public byte[] text() throws IOException {
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
        counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
        infos.values().forEach(info -> all.metricSnapshot(info.build()));
        var out = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(out, all.build());
        return out.toByteArray();
    }
}
