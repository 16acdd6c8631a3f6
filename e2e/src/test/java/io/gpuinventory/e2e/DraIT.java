package io.gpuinventory.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.hardware.AmdModels;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.TaintRule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** DRA on the real scheduler, with hand-made slices in the vendors' formats, and the operator under the chart's account. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DraIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane("--runtime-config=resource.k8s.io/v1alpha3=true")
            .withGates("DRADeviceTaints", "DRAPartitionableDevices", "DRAConsumableCapacity", "DRAExtendedResource")
            .fromVersion(34);

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final Dra DRA = new Dra(CLUSTER);
    private static final String ONE = "one";
    private static Daemon operator;

    @BeforeAll
    static void install() throws IOException {
        new Chart(CLUSTER.kubeconfig("admin")).install("operator.taintDevices=true", "admission.mode=disabled");
        CLUSTER.awaitCrds();
        CLUSTER.kubectl("label", "namespace", "default", "resource.kubernetes.io/admin-access=true");
        DRA.installVendorsClasses();
        DRA.template(ONE, "deviceClassName: gpu.nvidia.com");
        operator = CLUSTER.startChartsOperator("--taint-devices");
        CLUSTER.keep(operator);
    }

    @Test
    @Order(1)
    void aProfilesClassGetsTheRightGpuWithinANodeThoughOtherDevicesLackAttributes() {
        DRA.addPublished(
                "nv-mixed",
                Probed.sketch("t4", 1).add(Catalogue.named("rtx-5090"), 1).nvidiaDriver("580.95.05", 13000));
        DRA.addPublished("amd-mixed", Probed.sketch("raphael", 1).add(Catalogue.named("rx-7900-xtx"), 1));
        NODES.add("odd");
        DRA.publish(
                "odd",
                Dra.NVIDIA,
                List.of(
                        "{name: bare}",
                        "{name: vfio, attributes: {type: {string: vfio}}}",
                        "{name: typeless, attributes: {type: {int: 1}}}",
                        "{name: no-version, attributes: {type: {string: gpu}}}",
                        "{name: no-memory, attributes: {type: {string: gpu}, cudaComputeCapability: {version: 12.0.0}, cudaDriverVersion: {version: 13.0.0}}}",
                        "{name: in-words, attributes: {type: {string: gpu}, cudaComputeCapability: {string: twelve}}}"));
        DRA.slice("nic", "odd", "nic.example.com", "generation: 1, resourceSliceCount: 1", "devices: [{name: eth0}]");

        CLUSTER.kubectl("apply", "-f", "../deploy/examples/dra-profile.yaml");
        await().until(() -> !DRA.devicesOf("my-model").isEmpty());
        await().until(() ->
                Integer.valueOf(1).equals(NODES.profileStatus("my-model").podCount())
                        && NODES.profileStatus("my-model").freeDevices() == 1);
        Hint hint = NODES.profileStatus("my-model").hints().get(0);
        assertThat(hint.deviceClassName()).isEqualTo("my-model.profile.gpuinventory.io");
        assertThat(NODES.profileStatus("my-model").matchingNodeCount()).isEqualTo(2);
        assertThat(NODES.selected("my-model"))
                .as("a label must hold for every GPU that a plugin may give")
                .doesNotContain("nv-mixed");

        CLUSTER.apply(
                CLUSTER.kubectl("get", "gpuprofile", "my-model", "-o", "jsonpath={.status.hints[0].claimTemplate}"));
        Pod pasted =
                Dra.pod("pasted", null, hint.podSpec().resourceClaims().get(0).resourceClaimTemplateName());
        pasted.getSpec().setNodeSelector(hint.podSpec().nodeSelector());
        assertThat(DRA.tryPod(pasted)).containsExactly("gpu-1");
        assertThat(DRA.devicesOf("my-model")).containsExactly("gpu-1");
        assertThat(DRA.tryPod(Dra.pod("third", null, "my-model")))
                .as("beside a free T4 and a free iGPU")
                .isEmpty();
        assertThat(CLUSTER.ask("explain pod third"))
                .contains("0 of 1 pod fits.  NoFreeDevices", "other claims leave 0 of 1 free");
        assertThat(CLUSTER.ask("status nv-mixed")).contains("1 of gpu.nvidia.com");

        NODES.profile("any-amd", "{vendors: [amd]}");
        await().until(() -> deviceClass("any-amd") != null);
        assertThat(ProfileClass.expressions(deviceClass("any-amd")).get(0))
                .contains("0x744c")
                .doesNotContain("0x164e");
        await().until(() -> NODES.fleet().problems().stream()
                .anyMatch(problem -> problem.reason().equals("NotReporting")
                        && problem.examples().contains("odd")));

        CLUSTER.kubectl("delete", "deviceclass", ProfileClass.nameFor("any-amd"));
        await().until(() -> deviceClass("any-amd") != null);
        CLUSTER.kubectl("delete", "resourceslice", "odd", "nv-mixed", "amd-mixed");
    }

    @Test
    @Order(2)
    void theClassAndTheProfilesOwnRulesAgreeOnEveryArchitecture() {
        var devices = new TreeMap<String, Map<String, NodeShape>>();
        for (String cuda : List.of("12.2", "12.9", "13.2")) {
            devices.put(
                    "cuda-" + cuda.replace('.', '-'),
                    table(
                            "cuda-" + cuda.replace('.', '-'),
                            Dra.NVIDIA,
                            IntStream.of(
                                            35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100,
                                            101, 103, 107, 110, 120, 121, 130, 250)
                                    .mapToObj(level -> new Sm(level / 10, level % 10))
                                    .collect(toMap(
                                            sm -> sm,
                                            sm ->
                                                    "type: {string: gpu}, cudaComputeCapability: {version: %s.0}, cudaDriverVersion: {version: %s.0}"
                                                            .formatted(sm.dotted(), cuda))),
                            "nvidia: {cudaVersion: '" + cuda + "'}"));
        }
        // The others are unusable unless a node says otherwise, and so are in no class.
        devices.put(
                "rocm",
                table(
                        "rocm",
                        Dra.AMD,
                        AmdModels.targets().entrySet().stream()
                                .filter(chip -> chip.getValue().supportedByRocm())
                                .collect(toMap(
                                        Map.Entry::getValue,
                                        chip -> "type: {string: amdgpu}, deviceID: {string: '0x" + chip.getKey() + "'}",
                                        (first, same) -> first)),
                        "amd: {}"));
        List<String> specs = List.of(
                "{}",
                "{builtFor: [sm_86, sm_120], cudaVersion: '12.8', minMemory: 24G}",
                "{builtFor: ['7.0', '8.0+PTX'], cudaVersion: '12.4'}",
                "{builtFor: [sm_90a, compute_100f, sm_53, gfx942, gfx11-generic]}",
                "{cudaVersion: '13.0', features: [fp8]}",
                "{features: [bf16], builtFor: [compute_50, gfx1030, gfx90a, gfx1201]}");
        for (int i = 0; i < specs.size(); i++) {
            String name = "table-" + i;
            NODES.profile(name, specs.get(i));
            DRA.template(
                    name,
                    "deviceClassName: " + ProfileClass.nameFor(name) + ", allocationMode: All, adminAccess: true");
            await().until(() -> deviceClass(name) != null);
            var profile = Profile.of(
                    CLUSTER.client.resources(GpuProfile.class).withName(name).get());
            devices.forEach((node, shapes) -> assertThat(DRA.tryPod(Dra.pod(name + "-" + node, node, name)))
                    .as("%s on %s", name, node)
                    .containsExactlyInAnyOrderElementsOf(shapes.keySet().stream()
                            .filter(device -> profile.judge(shapes.get(device))
                                    .rejection()
                                    .isEmpty())
                            .toList()));
        }
        CLUSTER.kubectl("delete", "resourceslice", List.copyOf(devices.keySet()));
    }

    @Test
    @Order(3)
    void oneUnusableGpuOfFourIsTakenOutWhereverItsNameMovesAndComesBackWhenMended() {
        Sketch four = Probed.sketch("h100", 4);
        List<Gpu> gpus = DRA.addPublished("four", four);
        NODES.label("four", Probed.sketch("h100", 4).reply("nvmlDeviceGetMemoryInfo/1", 15, ""));
        awaitRules("gpu-1=GpuLost");
        awaitFree("four", 3);

        assertThat(DRA.fill("four", ONE)).isEqualTo(3);
        assertThat(DRA.devicesOf("four-one-1")).containsExactly("gpu-2");
        assertThat(CLUSTER.ask("explain pod four-one-3")).contains("DeviceTainted", "gpuinventory.io/unusable=GpuLost");
        NODES.label("four", four);
        await().until(() -> DRA.devicesOf("four-one-3").equals(List.of("gpu-1")));

        NODES.label("four", Probed.sketch("h100", 4).reply("nvmlDeviceGetMemoryInfo/1", 15, ""));
        DRA.publish(
                "four",
                Dra.NVIDIA,
                List.of(
                        Dra.whole("gpu-1", gpus.get(0), ""),
                        Dra.whole("gpu-7", gpus.get(1), ""),
                        Dra.mig("gpu-7-mig-1g10gb-19-0", gpus.get(1), "")));
        awaitRules("gpu-7=GpuLost", "gpu-7-mig-1g10gb-19-0=GpuLost");
        assertThat(operator.log()).doesNotContain("WARN", "ERROR");
    }

    @Test
    @Order(4)
    void freeIsWhatTheSchedulerThenPlaces() {
        List<String> old = Dra.wholes(DRA.add("generations", Probed.sketch("t4", 4)));
        DRA.slice("old", "generations", Dra.NVIDIA, "generation: 1, resourceSliceCount: 1", "devices: " + old);
        DRA.slice(
                "new",
                "generations",
                Dra.NVIDIA,
                "generation: 2, resourceSliceCount: 1",
                "devices: " + old.subList(0, 2));
        agree("generations", 2);

        DRA.slice(
                "half",
                "partial",
                Dra.NVIDIA,
                "generation: 1, resourceSliceCount: 2",
                "devices: " + Dra.wholes(DRA.add("partial", Probed.sketch("l4", 2))));
        agree("partial", Binaries.kubernetesMinorVersion() <= 34 ? 2 : 0);

        DRA.addPublished("shared-claim", Probed.sketch("l40s", 3));
        CLUSTER.apply(
                "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: both}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}");
        for (String name : List.of("left", "right")) {
            Pod pod = Dra.pod(name, "shared-claim", null);
            pod.getSpec().getResourceClaims().get(0).setResourceClaimName("both");
            assertThat(DRA.tryPod(pod)).containsExactly("gpu-0");
        }
        agree("shared-claim", 2);
        assertThat(CLUSTER.ask("status --holders")).containsPattern("l40s\\S+ +\\[#+\\] +0 of 3 +default +3 ");

        DRA.addPublished("admin", Probed.sketch("a10g", 2));
        DRA.template("admin", "deviceClassName: gpu.nvidia.com, adminAccess: true");
        assertThat(DRA.tryPod(Dra.pod("monitor", "admin", "admin"))).hasSize(1);
        agree("admin", 2);

        List<Gpu> shared = DRA.add("capacity", Probed.sketch("rtx-3090", 3));
        String divisible = ", allowMultipleAllocations: true, capacity: {memory: {value: 24Gi%s}}";
        // A slice for each: the scheduler of 1.34 passes over a slice's other shared devices once its first is full.
        for (int gpu = 0; gpu < 3; gpu++) {
            DRA.slice(
                    "capacity-" + gpu,
                    "capacity",
                    Dra.NVIDIA,
                    "generation: 1, resourceSliceCount: 3",
                    "devices: ["
                            + Dra.whole(
                                    "gpu-" + gpu,
                                    shared.get(gpu),
                                    divisible.formatted(gpu == 2 ? ", requestPolicy: {default: 10Gi}" : ""))
                            + "]");
        }
        DRA.template(
                "share",
                "deviceClassName: gpu.nvidia.com, selectors: [{cel: {expression: \"device.attributes['resource.kubernetes.io'].pciBusID == '"
                        + shared.get(0).pciAddress() + "'\"}}], capacity: {requests: {memory: 10Gi}}");
        assertThat(DRA.tryPod(Dra.pod("share", "capacity", "share"))).containsExactly("gpu-0");
        agree("capacity", 3);

        List<Gpu> dynamic = DRA.add("counters", Probed.sketch("a100-80gb", 2));
        List<String> alternatives = new ArrayList<>();
        for (int gpu = 0; gpu < 2; gpu++) {
            String consumes = ", consumesCounters: [{counterSet: set-" + gpu + ", counters: {slices: {value: '%d'}}}]";
            alternatives.add(Dra.whole("gpu-" + gpu, dynamic.get(gpu), consumes.formatted(3)));
            for (int part = 0; part < 3; part++) {
                alternatives.add(Dra.mig("gpu-" + gpu + "-mig-" + part, dynamic.get(gpu), consumes.formatted(1)));
            }
        }
        DRA.slice(
                "counters",
                "counters",
                Dra.NVIDIA,
                "generation: 1, resourceSliceCount: 1",
                "sharedCounters: [{name: set-0, counters: {slices: {value: '3'}}}, {name: set-1, counters: {slices: {value: '3'}}}], devices: "
                        + alternatives);
        awaitFree("counters", 2);
        DRA.template("mig", "deviceClassName: mig.nvidia.com");
        assertThat(DRA.tryPod(Dra.pod("first-mig", "counters", "mig"))).containsExactly("gpu-0-mig-0");
        awaitFree("counters", 3);
        assertThat(pool("counters").hints())
                .extracting(Hint::deviceClassName, Hint::freeDevices)
                .containsExactly(tuple(Dra.NVIDIA, 1L), tuple("mig.nvidia.com", 5L));
        assertThat(List.of(DRA.fill("counters", ONE), DRA.fill("counters", "mig")))
                .containsExactly(1, 2);

        List<Gpu> tainted = DRA.add("tainted", Probed.sketch("h200", 4));
        DRA.publish(
                "tainted",
                Dra.NVIDIA,
                List.of(
                        Dra.whole("gpu-0", tainted.get(0), ", taints: [{key: gpu.nvidia.com/xid, effect: NoSchedule}]"),
                        Dra.whole(
                                "gpu-1",
                                tainted.get(1),
                                ", taints: [{key: gpu.nvidia.com/gpu-lost, effect: NoExecute}]"),
                        Dra.whole("gpu-2", tainted.get(2), ""),
                        Dra.whole("gpu-3", tainted.get(3), "")));
        CLUSTER.apply(
                "---\n{apiVersion: resource.k8s.io/v1alpha3, kind: DeviceTaintRule, metadata: {name: theirs}, spec: {deviceSelector: {pool: tainted, device: gpu-2}, taint: {key: a.test/b, effect: NoSchedule}}}");
        agree("tainted", 1);

        DRA.addPublished("extended", Probed.sketch("b200", 3));
        assertThat(NODES.schedule(Nodes.pod("by-limit", "nvidia.com/gpu", 1)
                        .editSpec()
                        .addToNodeSelector("kubernetes.io/hostname", "extended")
                        .endSpec()
                        .build()))
                .isEqualTo("extended");
        assertThat(CLUSTER.ask("explain pod by-limit")).contains("1 of 1 pod fits");
        agree("extended", 2);
    }

    @Test
    @Order(5)
    void explainNamesTheCauseForAClaimThatCannotBeMet() {
        DRA.addPublished("two", Probed.sketch("rtx-4090", 2));
        NODES.add("plugin", Probed.sketch("rtx-4090", 1), Map.of("nvidia.com/gpu", 1));
        DRA.add("silent", Probed.sketch("a100-40gb", 1));
        awaitFree("two", 3);
        assertThat(pool("two").hints())
                .as("half migrated")
                .extracting(Hint::resourceName, Hint::deviceClassName)
                .containsExactly(tuple("nvidia.com/gpu", null), tuple(null, Dra.NVIDIA));

        int number = 0;
        for (String row : List.of(
                "two|gpu.nvidia.com, count: 8|TooFewDevices: The pod claims 8 of the class gpu.nvidia.com; the node has 2",
                "two|gpu.nvidai.com|Did you mean gpu.nvidia.com?",
                "two|mig.nvidia.com|NoMatchingDevice",
                "two|table-3.profile.gpuinventory.io|ArchNotInBuild: Profile table-3 rejects the node: sm_89 runs none of",
                "two|gpu.nvidia.com, capacity: {requests: {memory: 80Gi}}|NotEnoughCapacity",
                "two|gpu.nvidia.com, selectors: [{cel: {expression: 'false'}}]|At most 1 of 1 pod fits",
                "plugin|gpu.nvidia.com|OfferedByDevicePlugin",
                "silent|gpu.nvidia.com|NotAdvertised: The GPUs are usable, but no DRA driver publishes them")) {
            String[] cells = row.split("[|]");
            String name = "unmet-" + number++;
            DRA.template(name, "deviceClassName: " + cells[1]);
            CLUSTER.client.resource(Dra.pod(name, cells[0], name)).create();
            assertThat(CLUSTER.ask("explain --all pod " + name))
                    .as(row)
                    .contains(cells[2])
                    .doesNotContain("asks for no GPU", "Fits ");
        }
        CLUSTER.client.resource(Dra.pod("orphan", "two", "absent")).create();
        assertThat(CLUSTER.ask("explain pod orphan")).contains("There is no ResourceClaimTemplate absent");
    }

    @Test
    @Order(6)
    @Tag("long")
    void notAdvertisedFollowsWhatTheDriverPublishesAndTheApiIsPickedUpWhenItAppears(@TempDir Path root)
            throws Exception {
        operator.close();
        CLUSTER.kubectl("delete", "pods", "--all", "--force");
        CLUSTER.client.resource(Nodes.node("moved", Map.of("amd.com/gpu", 0))).create();
        new DiskHost(root).with(Probed.sketch("mi210", 2));
        CLUSTER.restartApiServer(
                "--runtime-config=resource.k8s.io/v1=false,resource.k8s.io/v1alpha3=false",
                "--feature-gates=DynamicResourceAllocation=false,DRADeviceTaints=false,DRAPartitionableDevices=false,DRAConsumableCapacity=false,DRAExtendedResource=false");
        Daemon labeller = CLUSTER.start(
                "labeller",
                "--kubeconfig",
                CLUSTER.labellerKubeconfig("moved"),
                "--node-name",
                "moved",
                "--host-root",
                root);
        operator = CLUSTER.startChartsOperator("--taint-devices");
        NODES.profile("late", "{}");
        assertThat(NODES.profileStatus("late").hints()).isNotEmpty().allMatch(hint -> hint.deviceClassName() == null);
        awaitNotAdvertised(labeller, "the device plugin is down");
        assertThat(operator.log() + labeller.log()).doesNotContain("WARN", "ERROR");

        CLUSTER.restartApiServer();
        await().until(() -> deviceClass("late") != null);
        awaitNotAdvertised(labeller, "publishes nothing for this node");
        List<String> devices = Dra.wholes(NODES.inventory("moved").getStatus().gpus());
        DRA.publish("moved", Dra.AMD, devices.subList(0, 1));
        awaitNotAdvertised(labeller, "not among the devices");
        DRA.publish("moved", Dra.AMD, devices);
        await().until(() -> !labeller.get("/metrics").body().contains("NotAdvertised")
                && NODES.inventory("moved").getStatus().findings().stream().noneMatch(Finding::troubling));
    }

    @Test
    @Order(7)
    void theOperatorMayWriteOnlyItsOwnObjectsAndPruneRemovesThem() {
        assertThat(CLUSTER.tryKubectl(
                                "", "--kubeconfig", CLUSTER.kubeconfig("account"), "delete", "deviceclass", Dra.AMD)
                        .err())
                .contains("only the DeviceClasses of profiles");
        assertThat(CLUSTER.tryKubectl(
                                "",
                                "--kubeconfig",
                                CLUSTER.kubeconfig("account"),
                                "delete",
                                "devicetaintrule",
                                "theirs")
                        .err())
                .contains("only its own");
        CLUSTER.kubectl("delete", "gpuprofile", "table-0");
        await().until(() -> deviceClass("table-0") == null);

        operator.close();
        assertThat(CLUSTER.run("prune", "--force").succeeded())
                .contains("Deleted DeviceClass objects", "Deleted DeviceTaintRule objects: 3");
        assertThat(CLUSTER.kubectl("get", "deviceclass,devicetaintrule", "-o", "name"))
                .hasLineCount(4)
                .contains("theirs")
                .doesNotContain("profile");
    }

    /** Publishes a device for each architecture, and returns by their names the shape of a node that had only that GPU. */
    private static Map<String, NodeShape> table(
            String node, String driver, Map<? extends GpuArch, String> attributes, String software) {
        NODES.add(node);
        var shapes = new TreeMap<String, NodeShape>();
        List<String> devices = new ArrayList<>();
        attributes.forEach((arch, own) -> {
            String name = arch.toString().replace('_', '-');
            long bytes = devices.size() % 5 == 4 ? 16L << 30 : 32L << 30;
            devices.add("{name: %s, attributes: {%s}, capacity: {memory: {value: '%d'}}}".formatted(name, own, bytes));
            String yaml =
                    "---\n{metadata: {name: a}, status: {%s, gpus: [{id: a, vendor: %s, arch: %s, usable: 'True', memory: {totalBytes: %d}}]}}"
                            .formatted(software, arch instanceof Sm ? "nvidia" : "amd", arch, bytes);
            shapes.put(
                    name,
                    InventoryView.of(CLUSTER.client.getKubernetesSerialization().unmarshal(yaml, GpuInventory.class))
                            .shape());
        });
        DRA.publish(node, driver, devices);
        return shapes;
    }

    private static void agree(String node, long free) {
        awaitFree(node, free);
        assertThat(DRA.fill(node, ONE)).as(node).isEqualTo(free);
        awaitFree(node, 0);
    }

    private static void awaitFree(String node, long free) {
        await().ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(pool(node).freeDevices()).as(node).isEqualTo(free));
    }

    private static PoolStatus pool(String node) {
        PoolSpec spec = InventoryView.of(NODES.inventory(node)).pool();
        return NODES.pools().stream()
                .filter(pool -> spec.equals(pool.getSpec()))
                .findFirst()
                .orElseThrow()
                .getStatus();
    }

    private static DeviceClass deviceClass(String profile) {
        return CLUSTER.client
                .resources(DeviceClass.class)
                .withName(ProfileClass.nameFor(profile))
                .get();
    }

    private static void awaitRules(String... devices) {
        await().untilAsserted(() -> assertThat(
                        CLUSTER.client.resources(TaintRule.VERSIONS.get(2)).list().getItems().stream()
                                .map(TaintRule::of)
                                .filter(rule -> rule.pool().equals("four")))
                .map(rule -> rule.device() + "=" + rule.taint().getValue())
                .containsExactlyInAnyOrder(devices));
    }

    /** The alert goes by this series. */
    private static void awaitNotAdvertised(Daemon labeller, String message) {
        await().ignoreExceptions().untilAsserted(() -> {
            assertThat(NODES.inventory("moved").getStatus().findings())
                    .filteredOn(finding -> finding.hasReason(Reason.NOT_ADVERTISED))
                    .singleElement()
                    .matches(finding -> finding.message().contains(message), message);
            assertThat(labeller.get("/metrics").body())
                    .containsPattern("gpu_inventory_findings.*NotAdvertised.*Warning");
        });
    }
}
