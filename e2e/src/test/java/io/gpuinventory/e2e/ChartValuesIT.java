package io.gpuinventory.e2e;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the chart renders for each value. It needs Helm, and no cluster. */
class ChartValuesIT {
    private static final String LABELLER = "DaemonSet";
    private static final String OPERATOR = "Deployment";
    private static final String POD = "/spec/template/spec";
    private static final String CONTAINER = POD + "/containers/0";

    @Test
    void itLintsAndItsGeneratedFilesAreCurrent(@TempDir Path copy) {
        Shell.run(Binaries.of("helm"), "lint", "--strict", "--kube-version=1.30.0", Chart.FOLDER)
                .succeeded();
        Shell.run("cp", "-R", "../deploy", copy).succeeded();

        Shell.run("env", "HELM=" + Binaries.of("helm"), "../deploy/generate", copy.resolve("deploy"))
                .succeeded();

        assertThat(Shell.run("diff", "-r", "../deploy", copy.resolve("deploy")).out())
                .as("run deploy/generate")
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "admission.mode=strict",
                "repair.mode=yes",
                "repair.maxOut=101%",
                "repair.check.amd.containers[0].name=a",
                "repair.check.amd.spec.containers[0].name=a,repair.check.amd.spec.containers[0].image=a,repair.check.amd.spec.containers[0].args={2}",
                "admission.vendors={intel}",
                "labeller.privilged=false",
                "labeller.allowArch={rdna2}",
                "admission.poolLabels={it's}"
            })
    void theSchemaRefusesAWrongValue(String setting) {
        assertThat(Chart.template(setting).err()).contains("schema");
    }

    @Test
    void commonLabelsAreOnEveryObjectAndPodAndInNoSelector() throws IOException {
        List<JsonNode> all = render(
                "commonLabels.team=ml",
                "monitoring.labels.team=ml",
                "monitoring.dashboard=true",
                "monitoring.alerts=true",
                "networkPolicy.enabled=true");

        assertThat(all)
                .allSatisfy(object ->
                        assertThat(object.at("/metadata/labels/team").asText()).isEqualTo("ml"));
        assertThat(one(all, LABELLER).at("/spec/template/metadata/labels").has("team"))
                .isTrue();
        assertThat(one(all, LABELLER).at("/spec/selector").toString()).doesNotContain("team");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nameOverride", "fullnameOverride"})
    void aNameOverrideRenamesEveryObjectAndAllThatRefersToOne(String value) throws IOException {
        List<JsonNode> all = render(
                value + "=gpus",
                "crds.install=false",
                "operator.replicas=2",
                "admission.mode=enforce",
                "admission.steering=v1",
                "namespaceOverride=infra");
        Set<String> names =
                all.stream().map(object -> object.at("/metadata/name").asText()).collect(toSet());

        assertThat(names).allMatch(name -> name.startsWith("gpus-"));
        assertThat(all.stream()
                        .flatMap(object -> Stream.of(
                                        "/roleRef/name",
                                        "/subjects/0/name",
                                        "/spec/policyName",
                                        POD + "/serviceAccountName")
                                .map(object::at))
                        .filter(JsonNode::isTextual)
                        .map(JsonNode::asText))
                .hasSizeGreaterThan(10)
                .isSubsetOf(names);
        assertThat(all.stream()
                        .flatMap(object -> object.findValuesAsText("namespace").stream())
                        .distinct())
                .containsExactlyInAnyOrder("infra", "default");
        assertThat(all.toString())
                .contains("system:serviceaccount:infra:gpus-labeller", "system:serviceaccount:infra:gpus-operator");
    }

    @ParameterizedTest
    @CsvSource({
        "global.imageRegistry=mirror.test,image.tag=v1,mirror.test/gpu-inventory:v1",
        "global.imageRegistry=mirror.test/,image.repository=old.test:5000/team/gi,mirror.test/team/gi:0.1.0",
        "global.imageRegistry=mirror.test,image.repository=team/gi,mirror.test/team/gi:0.1.0",
        "image.tag=v1,image.digest=sha256:DIGEST,gpu-inventory:v1@sha256:DIGEST"
    })
    void theImageIsPutTogetherFromItsParts(String one, String other, String image) throws IOException {
        String digest = "ab".repeat(32);

        assertThat(one(render(one, other.replace("DIGEST", digest)), OPERATOR)
                        .at(CONTAINER + "/image")
                        .asText())
                .isEqualTo(image.replace("DIGEST", digest));
    }

    @ParameterizedTest
    @CsvSource({"labeller,DaemonSet,updateStrategy,OnDelete", "operator,Deployment,strategy,Recreate"})
    void eachComponentTakesItsOwnSettings(String component, String kind, String strategy, String type)
            throws IOException {
        List<JsonNode> all = render(Stream.of(
                        "podLabels.tier=gpu",
                        "podSecurityContext.fsGroup=7",
                        "securityContext.readOnlyRootFilesystem=false",
                        "securityContext.runAsUser=null",
                        "serviceAccount.name=mine",
                        "serviceAccount.annotations.role=x",
                        "extraArgs={--http-port=9}",
                        "updateStrategy.type=" + type)
                .map(setting -> component + "." + setting)
                .toArray(String[]::new));
        JsonNode workload = one(all, kind);

        assertThat(Stream.of(
                                "/spec/template/metadata/labels/tier",
                                POD + "/securityContext/fsGroup",
                                CONTAINER + "/securityContext/readOnlyRootFilesystem",
                                CONTAINER + "/securityContext/runAsUser",
                                POD + "/serviceAccountName",
                                "/spec/" + strategy)
                        .map(pointer -> workload.at(pointer).toString()))
                .containsExactly("\"gpu\"", "7", "false", "", "\"mine\"", "{\"type\":\"" + type + "\"}");
        assertThat(workload.at(CONTAINER + "/securityContext").has("runAsGroup"))
                .as("the rest stays")
                .isTrue();
        assertThat(workload.at(CONTAINER + "/args").toString())
                .startsWith("[\"" + component)
                .endsWith("\"--http-port=9\"]");
        assertThat(all)
                .anyMatch(object -> object.at("/metadata/name").asText().equals("mine")
                        && object.at("/metadata/annotations/role").asText().equals("x"));
        assertThat(all.toString()).contains("system:serviceaccount:gpu-inventory:mine'");
        assertThat(kinds(render(component + ".serviceAccount.create=false"))).containsOnlyOnce("ServiceAccount");
    }

    @Test
    void theTwoComponentsMayNotShareAnAccount() {
        assertThat(Chart.template("labeller.serviceAccount.name=a", "operator.serviceAccount.name=a")
                        .err())
                .contains("must differ");
    }

    @Test
    void thePolicyTheBudgetAndTheSpreadAreThereOnlyWhenAskedFor() throws IOException {
        List<JsonNode> plain = render();
        List<JsonNode> all = render(
                "networkPolicy.enabled=true",
                "networkPolicy.apiServerPorts={16443}",
                "networkPolicy.metricsFrom[0].podSelector.matchLabels.app=prometheus",
                "operator.podDisruptionBudget.enabled=true",
                "operator.replicas=2");

        assertThat(kinds(plain)).doesNotContain("NetworkPolicy", "PodDisruptionBudget");
        assertThat(one(plain, OPERATOR).at(POD).has("topologySpreadConstraints"))
                .isFalse();
        assertThat(one(all, "NetworkPolicy").at("/spec").toString())
                .contains("16443", "prometheus")
                .doesNotContain(":6443");
        assertThat(one(all, "PodDisruptionBudget").at("/spec/selector"))
                .isEqualTo(one(all, OPERATOR).at("/spec/selector"));
        assertThat(one(all, OPERATOR)
                        .at(POD + "/topologySpreadConstraints/0/topologyKey")
                        .asText())
                .isEqualTo("kubernetes.io/hostname");
        assertThat(one(render("operator.topologySpreadConstraints[0].topologyKey=rack"), OPERATOR)
                        .at(POD + "/topologySpreadConstraints")
                        .toString())
                .isEqualTo("[{\"topologyKey\":\"rack\"}]");
    }

    @Test
    void theRightToMakeTaintRulesComesWithTheFlag() {
        assertThat(Chart.template().succeeded())
                .contains("[devicetaintrules], verbs: [list, watch, delete]")
                .doesNotContain("--taint-devices");
        assertThat(Chart.template("operator.taintDevices=true").succeeded())
                .contains("[devicetaintrules], verbs: [list, watch, delete, create, patch]", "--taint-devices");
    }

    @ParameterizedTest
    @CsvSource({
        "auto,,true",
        "off,,false",
        "false,,false",
        "v1beta1,v1beta1,false",
        "admissionregistration.k8s.io/v1,v1,false"
    })
    void aValueChoosesSteeringAndTheOutputSaysWhenItIsLeftOut(String value, String version, boolean said)
            throws IOException {
        String[] settings = {"admission.mode=enforce", "admission.steering=" + value};

        assertThat(render(settings).stream()
                        .filter(object -> object.get("kind").asText().equals("MutatingAdmissionPolicy"))
                        .map(object -> object.get("apiVersion").asText())
                        .distinct())
                .isEqualTo(Stream.ofNullable(version)
                        .map("admissionregistration.k8s.io/"::concat)
                        .toList());
        assertThat(Chart.template(settings).succeeded().contains("Steering is left out"))
                .isEqualTo(said);
    }

    @Test
    void theRolesForPeopleAreBoundToNoOne() throws IOException {
        List<JsonNode> all = render();
        List<String> roles = List.of("gpu-inventory-viewer", "gpu-inventory-explain", "gpu-inventory-profile-editor");

        assertThat(all).map(object -> object.at("/metadata/name").asText()).containsAll(roles);
        assertThat(all).map(object -> object.at("/roleRef/name").asText()).doesNotContainAnyElementsOf(roles);
    }

    private static List<JsonNode> render(String... settings) throws IOException {
        try (var documents = new YAMLMapper()
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(Chart.template(settings).succeeded())) {
            return documents.readAll().stream().filter(JsonNode::isObject).toList();
        }
    }

    private static List<String> kinds(List<JsonNode> all) {
        return all.stream().map(object -> object.get("kind").asText()).toList();
    }

    private static JsonNode one(List<JsonNode> all, String kind) {
        return all.get(kinds(all).indexOf(kind));
    }
}
