package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A GPU that fails under a running pod, and its repair, on the real kubelet. */
record FaultScenario(RealNode node) {
    void failOneGpu(Path root) throws Throwable {
        node.withTwoGpus(root, node.node().getStatus().getNodeInfo().getBootID(), () -> {
            node.install(
                    "labeller.hostRoot=" + RealNode.HOST_ROOT, "labeller.privileged=true", "labeller.xids.13=fault");
            twoPodsAndAFault();
        });
    }

    /**
     * The kubelet's boot id cannot change, so the host's files have none until the test's reboot gives them the kubelet's.
     * kured's sentinel is a file among those too: nothing here reboots or signals the machine.
     */
    void repair(Path root) throws Throwable {
        node.withTwoGpus(root, null, () -> {
            node.install(
                    "labeller.hostRoot=" + RealNode.HOST_ROOT,
                    "labeller.privileged=true",
                    "labeller.xids=null",
                    "operator.taintDegraded=true",
                    "repair.mode=on",
                    "repair.reboot=kured",
                    "repair.settle=2s",
                    "repair.check.nvidia.spec.containers[0].name=check",
                    "repair.check.nvidia.spec.containers[0].image=" + System.getenv("E2E_IMAGE"),
                    "repair.check.nvidia.spec.containers[0].imagePullPolicy=Never",
                    "repair.check.nvidia.spec.containers[0].command={sleep,3s}");
            drainAndReboot();
        });
    }

    private void drainAndReboot() {
        Map<String, String> pods = podOnEachGpu();
        String spared = pods.get(StandInDriver.uuid(5));
        node.kubectl("label", "pod", spared, "--namespace=default", "app=spared");
        node.kubectl("create", "pdb", "budget", "--namespace=default", "--selector=app=spared", "--min-available=1");
        await().until(() -> node.kubectl(
                        "get", "pdb", "budget", "--namespace=default", "-o", "jsonpath={.status.currentHealthy}")
                .equals("1"));

        node.exec(
                "sh",
                "-c",
                "echo '4,1,1,-;NVRM: Xid (PCI:0000:06:00): 119, pid=1' >>" + RealNode.HOST_ROOT + "/dev/kmsg");
        awaitRepair("Draining .*" + spared + " cannot be evicted: The disruption budget budget needs 1");
        await().until(() -> node.kubectl("get", "pods", "--namespace=default", "-o", "name")
                .strip()
                .equals("pod/" + spared));
        assertThat(node.exec("ls", RealNode.HOST_ROOT + "/run")).isEmpty();

        node.kubectl("delete", "pdb", "budget", "--namespace=default");
        await().until(() -> node.exec("ls", RealNode.HOST_ROOT + "/run").contains("reboot-required"));
        assertThat(node.kubectl("describe", "node", node.name)).containsPattern("GpuRebootRequired +True");
        Pod next = node.client.resource(gpuPod("next")).create();

        // A reboot takes the labeller and the operator with it, and the operator's new pod has only the cordoned node
        // to go to.
        node.exec(
                "sh",
                "-c",
                "cd " + RealNode.HOST_ROOT
                        + " && rm run/reboot-required && : >dev/kmsg && mkdir -p proc/sys/kernel/random && cat "
                        + RealNode.BOOT_ID + " >." + RealNode.BOOT_ID);
        node.kubectl("delete", "pods", "--all");
        awaitRepair("Checking .*Waits for the check Job");
        // The status is written before the Job is made.
        await().untilAsserted(() -> assertThat(node.kubectl("get", "jobs", "-o", "jsonpath={..limits}"))
                .contains("\"nvidia.com/gpu\":\"2\""));
        assertThat(node.client.resource(next).get().getSpec().getNodeName()).isNull();

        awaitRepair("Done");
        await().until(() ->
                "Running".equals(node.client.resource(next).get().getStatus().getPhase()));
        assertThat(node.kubectl("get", "events", "--namespace=default")).contains("GpuRepairEvicted", "GpuRepairDone");
    }

    private void awaitRepair(String pattern) {
        await().untilAsserted(
                        () -> assertThat(node.kubectl("get", "gpurepairs")).containsPattern(pattern));
    }

    private Pod gpuPod(String name) {
        return Nodes.pod(name, "nvidia.com/gpu", 1)
                .editSpec()
                .editFirstContainer()
                .withImage("localhost/pause:1")
                .withImagePullPolicy("Never")
                .endContainer()
                .endSpec()
                .build();
    }

    /** Returns their names, by the UUIDs of their GPUs. */
    private Map<String, String> podOnEachGpu() {
        var uuids = new TreeMap<String, String>();
        for (String name : List.of("first", "second")) {
            Pod pod = gpuPod(name);
            String uid = node.client.resource(pod).create().getMetadata().getUid();
            await().until(() ->
                    "Running".equals(node.client.resource(pod).get().getStatus().getPhase()));
            String checkpoint = node.exec("cat", "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint");
            uuids.put(checkpoint.replaceFirst("(?s).*" + uid + ".*?(GPU-[0-9a-f-]+).*", "$1"), name);
        }
        return uuids;
    }

    private void twoPodsAndAFault() {
        Map<String, String> uuids = podOnEachGpu();
        String stricken = uuids.get(StandInDriver.uuid(6));
        String spared = uuids.get(StandInDriver.uuid(5));

        node.exec(
                "sh",
                "-c",
                "echo '4,1,1,-;NVRM: Xid (PCI:0000:06:00): 13, pid=1' >>" + RealNode.HOST_ROOT + "/dev/kmsg");

        await().untilAsserted(() -> assertThat(node.kubectl(
                        "get",
                        "events",
                        "--namespace=default",
                        "--field-selector=reason=GpuFailed",
                        "-o",
                        "jsonpath={.items[*].involvedObject.name}"))
                .isEqualTo(stricken));
        await().untilAsserted(() -> assertThat(node.kubectl("describe", "node", node.name))
                .containsPattern("GpuFault +True .*ResetRequired"));
        Function<String, String> ask =
                line -> Shell.run(Product.command(List.of(line.split(" ")), "--kubeconfig", node.kubeconfig), "")
                        .succeeded();
        assertThat(ask.apply("status " + node.name))
                .containsPattern("hold a failed GPU\\s+POD +GPU\\s+default/" + stricken + " +0000:06:00.0\\s+Pods");
        assertThat(ask.apply("explain pod default/" + stricken)).contains("GpuFailed on default/" + stricken);
        assertThat(ask.apply("explain pod default/" + spared)).doesNotContain("GpuFailed");
    }
}
