package io.gpuinventory.e2e;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Stands in for the Job controller and a kubelet: it runs each scan Job's arguments on this machine, and stores the report. */
final class ScanJobRunner implements AutoCloseable {
    /** The arguments of each Job that was run. */
    final List<List<String>> runs = new CopyOnWriteArrayList<>();

    private final ControlPlane cluster;
    private final Path folder;
    private final Set<String> seen = new HashSet<>();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

    /** The Jobs of images whose names match never end. */
    volatile String stalled = "none";

    /** @param folder has the config.json with the registry's login */
    ScanJobRunner(ControlPlane cluster, Path folder) {
        this.cluster = cluster;
        this.folder = folder;
        var unused = thread.scheduleWithFixedDelay(this::runNewJobs, 0, 200, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void runNewJobs() {
        try {
            for (Job job :
                    cluster.client.resources(Job.class).inAnyNamespace().list().getItems()) {
                List<String> arguments = job.getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getArgs();
                if (!arguments.get(arguments.size() - 1).matches(stalled)
                        && seen.add(job.getMetadata().getUid())) {
                    runs.add(arguments);
                    finish(job, run(arguments));
                }
            }
        } catch (IOException | KubernetesClientException e) {
            System.err.println("a scan Job was not run to its end: " + e);
        }
    }

    private String run(List<String> arguments) throws IOException {
        Path report = Files.createTempFile(folder, "report", null);
        Shell.run(
                Product.command(
                        arguments.stream()
                                .map(word -> word.replace("/dev/termination-log", report.toString()))
                                .toList(),
                        "--docker-config",
                        folder),
                "");
        return Files.readString(report);
    }

    private void finish(Job job, String report) {
        Pod pod = cluster.client
                .resource(Nodes.pod(job.getMetadata().getName(), null, 0)
                        .editMetadata()
                        .withNamespace(job.getMetadata().getNamespace())
                        .addToLabels(
                                "batch.kubernetes.io/controller-uid",
                                job.getMetadata().getUid())
                        .endMetadata()
                        .editSpec()
                        .withNodeName("elsewhere")
                        .withRestartPolicy("Never")
                        .endSpec()
                        .build())
                .create();
        new JsonPatch()
                .add("/status/phase", "Succeeded")
                .add(
                        "/status/containerStatuses",
                        List.of(Map.of(
                                "name",
                                "main",
                                "image",
                                "none",
                                "state",
                                Map.of("terminated", Map.of("exitCode", 0, "message", report)))))
                .applyToStatus(cluster.client, pod);
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        new JsonPatch()
                .add(
                        "/status",
                        Map.of(
                                "startTime",
                                now,
                                "completionTime",
                                now,
                                "conditions",
                                Stream.of("SuccessCriteriaMet", "Complete")
                                        .map(type -> Map.of("type", type, "status", "True"))
                                        .toList()))
                .applyToStatus(cluster.client, job);
    }
}
