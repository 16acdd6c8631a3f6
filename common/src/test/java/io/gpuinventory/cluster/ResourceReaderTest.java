package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceReaderTest {
    private static final ResourceReader PRUNED =
            ResourceReader.skipping(Map.of(ObjectMeta.class, Set.of("managedFields")));
    private static final String DEEP = "{\"a\":".repeat(9000) + 1 + "}".repeat(9000);

    private final ViewStore<Pod, String> views =
            new ViewStore<>("Pod", pod -> pod.getSpec().getNodeName(), (key, view) -> {});

    @Test
    void whatIsTooDeepOrTooLongIsNamedAndCostsNothingWhereItIsSkipped() {
        for (String odd : List.of(DEEP, "{\"a\":" + "9".repeat(1100) + "}")) {
            String managed = ", \"managedFields\": [{\"fieldsV1\": " + odd + "}]";

            assertThat(event(PRUNED, managed, "{}").resource()).isNotNull();
            assertThat(event(ResourceReader.WHOLE, managed, "{}").resource()).isNull();
            assertThat(List.of(event(PRUNED, managed, "{}"), event(ResourceReader.WHOLE, managed, "{}")))
                    .allSatisfy(item -> {
                        assertThat(item.key() + " " + item.version()).isEqualTo("team/odd 7");
                        assertThat(item.flaw()).contains("more than 1000");
                    });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"containers\": {\"a\": [{}]}, \"nodeName\": \"b\"}", "null"})
    void anObjectThatCannotBeReadOrViewedKeepsItsLastViewUntilItGoes(String spec) {
        views.seen(event(PRUNED, "", "{\"nodeName\": \"a\"}"), true);

        views.seen(event(PRUNED, "", spec), true);

        assertThat(views.entries().get("team/odd").view()).isEqualTo("a");
        assertThat(views.flaws()).containsOnlyKeys("team/odd");
        views.startList();
        views.endList("8");
        assertThat(List.of(views.entries(), views.flaws())).allMatch(Map::isEmpty);
    }

    @Test
    void anErrorEventEndsTheWatchWithItsCode() {
        assertThatThrownBy(() -> PRUNED.event(
                        "{\"type\": \"ERROR\", \"object\": {\"kind\": \"Status\", \"code\": 410}}", Pod.class))
                .isInstanceOfSatisfying(
                        KubernetesClientException.class,
                        e -> assertThat(e.getCode()).isEqualTo(410));
    }

    /** The name comes last, so that it is found after the reading has failed. */
    private static ResourceReader.ParsedResource<Pod> event(ResourceReader reader, String metadata, String spec) {
        return reader.event(
                        "{\"type\": \"ADDED\", \"object\": {\"spec\": %s, \"metadata\": {\"namespace\": \"team\"%s, \"resourceVersion\": \"7\", \"name\": \"odd\"}}}"
                                .formatted(spec, metadata),
                        Pod.class)
                .item();
    }
}
