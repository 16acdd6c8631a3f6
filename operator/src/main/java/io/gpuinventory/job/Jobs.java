package io.gpuinventory.job;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import io.gpuinventory.api.labels.LabelValues;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Names Jobs, and reads how they ended. */
public final class Jobs {
    private static final int READABLE_LENGTH = 40;

    private Jobs() {}

    /** The same for the same occasion, so that a restart never makes a Job twice. It is short enough to be a label's value. */
    public static String name(String kind, String subject, String occasion) {
        String readable = subject.replace('.', '-');
        return kind + "-" + readable.substring(0, Math.min(readable.length(), READABLE_LENGTH)) + "-"
                + LabelValues.checksum(occasion);
    }

    /** Its condition Complete or Failed. Empty while it runs. */
    public static Optional<JobCondition> ending(Job job) {
        return Stream.ofNullable(job.getStatus())
                .flatMap(status -> status.getConditions().stream())
                .filter(condition -> "True".equals(condition.getStatus())
                        && Set.of("Complete", "Failed").contains(condition.getType()))
                .findFirst();
    }
}
