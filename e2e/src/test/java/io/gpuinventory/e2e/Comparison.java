package io.gpuinventory.e2e;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The samples of one figure, and its ratio to the baseline's where that was measured too. */
final class Comparison {
    private final String name;
    private final String unit;
    private final Map<Build, List<Double>> samples = new EnumMap<>(Build.class);

    Comparison(String name, String unit) {
        this.name = name;
        this.unit = unit;
    }

    void add(Build build, double sample) {
        samples.computeIfAbsent(build, absent -> new ArrayList<>()).add(sample);
    }

    void reportMean() throws IOException {
        report(values ->
                values.stream().mapToDouble(Double::doubleValue).average().orElseThrow());
    }

    void reportPercentile(int percent) throws IOException {
        report(values -> Figures.percentile(values, percent));
    }

    private void report(ToDoubleFunction<List<Double>> summary) throws IOException {
        double current = summary.applyAsDouble(samples.get(Build.CURRENT));
        Figures.report(name, current, unit);
        if (samples.containsKey(Build.BASELINE)) {
            double baseline = summary.applyAsDouble(samples.get(Build.BASELINE));
            Figures.report("  the baseline", baseline, unit);
            Figures.report("  ratio", current / baseline, "");
        }
    }
}
