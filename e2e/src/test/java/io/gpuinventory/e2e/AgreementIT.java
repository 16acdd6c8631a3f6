package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.ProfileClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A profile's count, explain and the real scheduler give one answer. */
@Tag("long")
class AgreementIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane("--runtime-config=resource.k8s.io/v1alpha3=true")
            .withGates("DRADeviceTaints", "DRAPartitionableDevices", "DRAConsumableCapacity")
            .fromVersion(34);

    private static final Path SLICES = Path.of(System.getProperty("slices", "../../shared/slices"));
    private static final String GPU = "nvidia.com/gpu";
    private static final List<String> TAINTS = List.of("--taint-unusable", "--taint-degraded", "--taint-devices");
    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final Dra DRA = new Dra(CLUSTER);
    private static Daemon operator;
    private static int profiles;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        CLUSTER.installCrds();
        DRA.installVendorsClasses();
        operator = CLUSTER.start("operator", TAINTS);
        CLUSTER.keep(operator);
    }

    @AfterEach
    void empty() {
        CLUSTER.kubectl("delete", "pods", "--all", "--force");
        CLUSTER.kubectl("delete", "nodes,gpuinventories,gpuprofiles,resourceslices,resourceclaims", "--all");
    }

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("fleets", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void onAFleetWithTaintsCordonsTimeSlicingAndDra(long seed) throws IOException {
        addFleet(new Random(seed));

        assertThat(agreedCount("{allowOversubscribed: true, minCount: " + (1 + seed % 2) + "}"))
                .isPositive();
    }

    /** The vendors' drivers published these. They are other people's data, so they lie outside the repository. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "amd-dra-2025-10-cpx|mi300x|8|cpx|{}|DeviceNotDescribed",
                "amd-dra-2025-10-spx|mi300x|1||{}|DeviceNotDescribed",
                "amd-dra-2026-04-cpx|mi300x|8|qpx|{builtFor: [gfx942], minMemory: 40G}|32",
                "amd-dra-2026-04-mi210|mi210|8||{builtFor: [gfx90a], minCount: 3}|2",
                "amd-dra-2026-04-radeons|rx-7900-xtx|3||{builtFor: [gfx1102]}|1",
                "amd-dra-2026-04-spx|mi300x|1||{minMemory: 192G}|1",
                "nvidia-dra-head-dynamic-mig-a100|a100-80gb|2||{minMemory: 30G}|4",
                "nvidia-dra-head-dynamic-mig-h100|h100|2||{}|2",
                "nvidia-dra-head-gb10|gb10|1||{minMemory: 100G}|1",
                "nvidia-dra-head-gb10|gb10|1||{minMemory: 200G}|NotEnoughMemory",
                "nvidia-dra-head-h100|h100|4||{builtFor: [sm_90], minCount: 2}|2",
                "nvidia-dra-head-shares-four|t4|1||{minMemory: 15G}|Oversubscribed",
                "nvidia-dra-head-shares-four|t4|1||{minMemory: 15G, allowOversubscribed: true}|4",
                "nvidia-dra-head-shares-unlimited|l40s|1||{}|Oversubscribed",
                "nvidia-dra-v0.4.1-t4|t4|2||{minMemory: 15G}|2"
            })
    void onWhatTheVendorsDriversPublish(
            String file, String model, int count, String partition, String spec, String expected) throws IOException {
        if (!Files.isDirectory(SLICES)) {
            Needs.skip("the vendors' slices, in -Dslices=" + SLICES);
        }
        String yaml = Files.readString(SLICES.resolve(file + ".yaml"))
                .replaceAll("(?m)^    (uid|resourceVersion|creationTimestamp|generateName):.*\n", "")
                .replaceAll("(?m)^    ownerReferences:\n(    [- ] .*\n)*", "");
        List<String> addresses = Pattern.compile("000[01]:\\p{XDigit}{2}:00\\.0")
                .matcher(yaml)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
        assertThat(addresses).hasSize(count);
        String node = yaml.replaceFirst("(?s).*nodeName: (\\S+).*", "$1");
        Sketch machine = model.equals("gb10")
                ? new Sketch()
                        .add(
                                new GpuModel(
                                        model,
                                        "2e12",
                                        "NVIDIA GB10",
                                        new Sm(12, 1),
                                        48,
                                        119L << 30,
                                        false,
                                        List.of(),
                                        Map.of()),
                                count)
                : partition == null ? Probed.sketch(model, count) : Probed.sketch(model, count, partition);
        DRA.add(node, machine);
        // A sketch's GPUs are on the buses 01, 02 and so on.
        CLUSTER.apply(Pattern.compile(String.join("|", addresses))
                .matcher(yaml)
                .replaceAll(found -> "0000:%02x:00.0".formatted(addresses.indexOf(found.group()) + 1)));
        NODES.label(node, machine);

        if (expected.matches("[0-9]+")) {
            assertThat(agreedCount(spec)).hasToString(expected);
            assertThat(NODES.pools())
                    .allMatch(pool ->
                            pool.getStatus().freeDevices() <= pool.getStatus().totalDevices());
        } else {
            String name = newProfile(spec);
            await().untilAsserted(() -> assertThat(NODES.profileStatus(name).rejected())
                    .map(ProfileStatus.Rejected::reason)
                    .containsExactly(expected));
            assertThat(NODES.profileStatus(name).matchingNodeCount()).isZero();
            DRA.template(name, "deviceClassName: " + ProfileClass.nameFor(name));
            assertThat(DRA.tryPod(Dra.pod(name, null, name))).isEmpty();
            assertThat(CLUSTER.ask("explain pod " + name)).contains("0 of 1 pod fits.  " + expected);
        }
    }

    /** With -Dbaseline=FOLDER, the unpacked archive of an earlier release. Its counts include nodes that have our taints, so those are off. */
    @Test
    @EnabledIfSystemProperty(named = "baseline", matches = ".+")
    void whatIsWrittenIsWhatTheBaselineWrote() throws Exception {
        operator.close();
        List<String> written = new ArrayList<>();
        for (Path home : List.of(Path.of(System.getProperty("baseline")), Product.HOME)) {
            empty();
            CLUSTER.kubectl("delete", "gpupools,gpufleets,devicetaintrules", "--all");
            addFleet(new Random(1));
            List<String> specs = List.of(
                    "{}",
                    "{minCount: 2}",
                    "{builtFor: [sm_90], minMemory: 40G}",
                    "{allowOversubscribed: true}",
                    "{vendors: [amd]}");
            IntStream.range(0, specs.size()).forEach(index -> NODES.profile("same-" + index, specs.get(index)));
            try (Daemon writer = CLUSTER.start(Product.commandAt(
                    home,
                    "operator",
                    "--kubeconfig",
                    CLUSTER.kubeconfig("operator"),
                    "--http-port=0",
                    "--taint-devices"))) {
                writer.awaitReady();
                CLUSTER.audit.awaitRest("operator");
            }
            written.add(CLUSTER.kubectl(
                            "get",
                            "gpupools,gpufleets,gpuprofiles,deviceclasses,devicetaintrules,nodes",
                            "-o",
                            "jsonpath={range .items[*]}{.metadata.name} {.metadata.labels} {.spec} {.status}{'\\n'}{end}")
                    .replaceAll("20[0-9-]+T[0-9:]+Z", "TIME")
                    .replaceAll("\\{[^{}]*\"GpuFault\"},", ""));
        }
        operator.start();

        assertThat(written.get(1))
                .contains("GpuUsable", "podsThatFit", "gpu-inventory-node")
                .isEqualTo(written.get(0));
    }

    /** Each node has one of the ways to offer GPUs, and one of the things that can be wrong. */
    private static void addFleet(Random random) {
        for (int index = 0; index < 9; index++) {
            String name = "node-" + index;
            int gpus = 2 + random.nextInt(3);
            int replicas = index % 3 == 1 ? 2 + random.nextInt(2) : 1;
            Sketch machine =
                    Probed.sketch(random.nextBoolean() ? "h100" : "l4", gpus).nvidiaDriver("580.95.05", 13000);
            if (index % 3 == 2) {
                DRA.addPublished(name, machine);
            } else {
                NODES.add(name, machine, Map.of(GPU, gpus * replicas));
            }
            int trouble = random.nextInt(6);
            if (trouble == 0) {
                CLUSTER.kubectl("cordon", name);
            } else if (trouble == 1) {
                NODES.label(name, machine.reply("cuInit", 802, ""));
            } else if (trouble < 5) {
                // The plugin still offers the lost GPU, marks it unhealthy, or has started again without it.
                if (trouble > 2 && index % 3 != 2) {
                    String left = "{" + GPU + ": " + (gpus - 1) * replicas + "}";
                    CLUSTER.kubectl(
                            "patch",
                            "node",
                            name,
                            "--subresource=status",
                            "-p",
                            "status: {allocatable: " + left + (trouble == 4 ? ", capacity: " + left : "") + "}");
                }
                NODES.label(name, machine.reply("nvmlDeviceGetName/0", 15, ""));
            }
        }
    }

    /** Asks explain about each of a new profile's hints, then offers the scheduler more such pods than should fit. */
    private long agreedCount(String spec) throws IOException {
        String name = newProfile(spec);
        ProfileStatus status = NODES.profileStatus(name);
        int each = spec.contains("minCount") ? Integer.parseInt(spec.replaceFirst(".*minCount: ([0-9]+).*", "$1")) : 1;
        long explained = 0;
        List<Pod> pods = new ArrayList<>();
        for (Hint hint : status.hints()) {
            PodSpec pod = CLUSTER.client.getKubernetesSerialization().convertValue(hint.podSpec(), PodSpec.class);
            pod.setContainers(
                    Nodes.pod(name, hint.resourceName(), each).build().getSpec().getContainers());
            if (hint.claimTemplate() != null) {
                CLUSTER.apply(CLUSTER.client.getKubernetesSerialization().asJson(hint.claimTemplate()));
            }
            Path job = Files.writeString(
                    folder.resolve("job.json"),
                    "{\"apiVersion\": \"batch/v1\", \"kind\": \"Job\", \"metadata\": {\"name\": \"many\"}, \"spec\": {\"parallelism\": 99, \"template\": {\"spec\": "
                            + CLUSTER.client.getKubernetesSerialization().asJson(pod) + "}}}");
            long fitting = Long.parseLong(
                    CLUSTER.ask("explain -f " + job).replaceFirst("(?s).*?([0-9]+) of 99 pods fit.*", "$1"));
            explained += fitting;
            for (int index = 0; index < fitting + 2; index++) {
                pods.add(Nodes.pod(name + "-" + pods.size(), null, 0)
                        .withSpec(pod)
                        .build());
            }
        }
        pods.forEach(AgreementIT::offer);

        assertThat(explained).as("explain").isEqualTo(status.podsThatFit());
        await().untilAsserted(() -> {
            List<Pod> live = CLUSTER.client.pods().inNamespace("default").list().getItems();
            assertThat(live)
                    .filteredOn(pod -> pod.getSpec().getNodeName() != null)
                    .as("placed")
                    .hasSize(status.podsThatFit().intValue());
            assertThat(live)
                    .filteredOn(pod -> pod.getSpec().getNodeName() == null)
                    .allMatch(AgreementIT::refused);
            assertThat(NODES.profileStatus(name).podsThatFit()).as("afterwards").isZero();
        });
        return explained;
    }

    /** The scheduler of Kubernetes 1.34.3 can give one device to two claims that come in a burst. */
    private static void offer(Pod pod) {
        CLUSTER.client.resource(pod).create();
        if (!pod.getSpec().getResourceClaims().isEmpty()) {
            await().pollInterval(Duration.ofMillis(20))
                    .until(
                            CLUSTER.client.resource(pod)::get,
                            live -> live.getSpec().getNodeName() != null || refused(live));
        }
    }

    private static boolean refused(Pod pod) {
        String conditions = pod.getStatus().getConditions().toString();
        return conditions.contains("nodes are available") && !conditions.contains("waiting for");
    }

    private static String newProfile(String spec) {
        String name = "profile-" + ++profiles;
        NODES.profile(name, spec);
        NODES.profileStatus(name);
        CLUSTER.audit.awaitRest("operator");
        return name;
    }
}
