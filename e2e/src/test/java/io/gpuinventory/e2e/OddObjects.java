package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Pods, claims, slices and profiles with contents that an API server may accept, and a reader may choke on. */
record OddObjects(ControlPlane cluster, Random random) {
    static final String DEEP = "{\"f:a\":".repeat(1100) + "{}" + "}".repeat(1100);
    static final String LONG_NUMBER = "{\"a\":1." + "9".repeat(1100) + "}";
    static final String LIKE_AN_OBJECT = "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":\"fast\"}";

    private static final List<String> QUANTITIES =
            List.of("1", "0", "1m", "9223372036854775807", "8Ei", "1e18", "1e999", "1e-9", "9".repeat(1100));

    /** Returns whether the API server took it. */
    boolean createAny(String name, String node) throws IOException {
        return switch (random.nextInt(4)) {
            case 0 ->
                pod(
                        name,
                        pick(List.of(node, "")),
                        pick(List.of("{}", DEEP, "{\"f:" + "k".repeat(100_000) + "\":{}}")),
                        pick(QUANTITIES));
            case 1 -> claim(name, node, pick(List.of("{}", DEEP, LONG_NUMBER, LIKE_AN_OBJECT)), pick(QUANTITIES));
            case 2 -> slice(name, node);
            default -> profile(name);
        };
    }

    boolean pod(String name, String node, String managedFields, String gpus) {
        String term = pick(List.of(
                "{}",
                "{'matchExpressions':[{'key':'profile.gpuinventory.io/p','operator':'Gt','values':['1']}]}",
                "{'matchFields':[{'key':'metadata.name','operator':'NotIn','values':['a']}]}"));
        String path = "/api/v1/namespaces/default/pods";
        // An entry is kept only while it names fields that the write leaves alone.
        return create(
                        path,
                        "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'%s'},'spec':{'nodeName':'%s','schedulerName':'none','affinity':{'nodeAffinity':{'requiredDuringSchedulingIgnoredDuringExecution':{'nodeSelectorTerms':[%s]}}},'containers':[{'name':'a','image':'a','resources':{'limits':{'nvidia.com/gpu':'%s'}}}]}}"
                                .formatted(name, node, term, gpus))
                && patch(
                        "pod",
                        name,
                        "",
                        "{'metadata':{'managedFields':[{'manager':'tenant','operation':'Update','apiVersion':'v1','fieldsType':'FieldsV1','fieldsV1':%s}]}}"
                                .formatted(managedFields));
    }

    /** A claim whose parameters have the byte 0xFF in a string. The API server stores them as they come. */
    void claimThatIsNotUtf8(String name, Path scratch) throws IOException {
        String json =
                "{'apiVersion':'resource.k8s.io/v1','kind':'ResourceClaim','metadata':{'name':'%s'},'spec':{'devices':{'config':[{'opaque':{'driver':'gpu.nvidia.com','parameters':{'a':'\u00ff'}}}]}}}"
                        .formatted(name);
        Path file = Files.writeString(scratch.resolve(name), json.replace('\'', '"'), StandardCharsets.ISO_8859_1);
        // The answer has that byte too, and so is no text.
        Shell.run(
                        "sh",
                        "-c",
                        "\"$@\" >/dev/null",
                        "sh",
                        Binaries.of("kubectl"),
                        "--kubeconfig",
                        cluster.kubeconfig("admin"),
                        "create",
                        "--raw",
                        "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims",
                        "-f",
                        file)
                .succeeded();
    }

    /** It holds the node's device gpu-0. */
    boolean claim(String name, String node, String parameters, String consumed) {
        String opaque = "'opaque':{'driver':'gpu.nvidia.com','parameters':" + parameters + "}";
        return create(
                        "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims",
                        "{'apiVersion':'resource.k8s.io/v1','kind':'ResourceClaim','metadata':{'name':'%s'},'spec':{'devices':{'config':[{%s}],'requests':[{'name':'gpu','exactly':{'deviceClassName':'gpu.nvidia.com'}}]}}}"
                                .formatted(name, opaque))
                && patch(
                        "resourceclaim",
                        name,
                        "status",
                        "{'status':{'allocation':{'devices':{'config':[{'source':'FromClaim',%s}],'results':[{'request':'gpu','driver':'gpu.nvidia.com','pool':'%s','device':'gpu-0'%s}]}}}}"
                                .formatted(
                                        opaque,
                                        node,
                                        consumed == null
                                                ? ""
                                                : ",'shareID':'" + new UUID(random.nextLong(), 1)
                                                        + "','consumedCapacity':{'memory':'" + consumed + "'}"));
    }

    private boolean slice(String name, String node) {
        Supplier<String> attribute = () -> pick(List.of(
                "{'string':'gpu'}",
                "{'string':'mig'}",
                "{'string':''}",
                "{'int':-9223372036854775808}",
                "{'bool':true}",
                "{'version':'9.0.0'}",
                "{'version':'99999999999.99999999999.0-a+b'}"));
        String attributes = Stream.of(
                        "type",
                        "cudaComputeCapability",
                        "cudaDriverVersion",
                        "deviceID",
                        "uuid",
                        "resource.kubernetes.io/pciBusID")
                .filter(any -> random.nextInt(4) > 0)
                .map(key -> "'" + key + "':" + attribute.get())
                .collect(joining(","));
        return create(
                "/apis/resource.k8s.io/v1/resourceslices",
                "{'apiVersion':'resource.k8s.io/v1','kind':'ResourceSlice','metadata':{'name':'%s'},'spec':{'driver':'%s','nodeName':'%s','pool':{'name':'%s','generation':%d,'resourceSliceCount':%d},'sharedCounters':[{'name':'set','counters':{'a':{'value':'%s'}}}],'devices':[{'name':'gpu-0','allowMultipleAllocations':%s,'attributes':{%s},'capacity':{'memory':{'value':'%s'}},'consumesCounters':[{'counterSet':'set','counters':{'a':{'value':'%s'}}}]}]}}"
                        .formatted(
                                name,
                                pick(List.of(Dra.NVIDIA, Dra.AMD)),
                                node,
                                pick(List.of(node, name)),
                                pick(List.of(0L, Long.MAX_VALUE)),
                                pick(List.of(1L, Long.MAX_VALUE)),
                                pick(QUANTITIES),
                                random.nextBoolean(),
                                attributes,
                                pick(QUANTITIES),
                                pick(QUANTITIES)));
    }

    private boolean profile(String name) throws IOException {
        String spec = pick(List.of(
                "'minMemory':'999999999999999999999G'",
                "'minMemory':'0.0001G'",
                "'builtFor':['sm_999','gfx000','compute_10']",
                "'minCount':1024",
                "'cudaVersion':'99.99'",
                "'image':'[::/@:','steerPods':true",
                "'image':'a/b','builtFor':[]"));
        JsonNode schema = new YAMLMapper()
                .readTree(Path.of("../crds/gpuprofiles.gpuinventory.io.yaml").toFile())
                .at("/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/image");
        return create(
                        "/apis/gpuinventory.io/v1alpha1/gpuprofiles",
                        "{'apiVersion':'gpuinventory.io/v1alpha1','kind':'GpuProfile','metadata':{'name':'%s'},'spec':{%s}}"
                                .formatted(name, spec))
                && patch(
                        "gpuprofile",
                        name,
                        "",
                        "{'metadata':{'managedFields':[{'manager':'tenant','operation':'Update','apiVersion':'gpuinventory.io/v1alpha1','fieldsType':'FieldsV1','fieldsV1':%s}]}}"
                                .formatted(pick(List.of("{}", DEEP))))
                && cluster.tryKubectl(
                                        "{\"status\":{\"image\":" + new AnyValue(random).of("image", schema) + "}}",
                                        "patch",
                                        "gpuprofile",
                                        name,
                                        "--subresource=status",
                                        "--type=merge",
                                        "--patch-file=/dev/stdin")
                                .exit()
                        == 0;
    }

    private boolean create(String path, String json) {
        return cluster.tryKubectl(json.replace('\'', '"'), "create", "--raw", path, "-f", "-")
                        .exit()
                == 0;
    }

    private boolean patch(String kind, String name, String subresource, String json) {
        return cluster.tryKubectl(
                                json.replace('\'', '"'),
                                "patch",
                                kind,
                                name,
                                "--subresource=" + subresource,
                                "--type=merge",
                                "--patch-file=/dev/stdin")
                        .exit()
                == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
