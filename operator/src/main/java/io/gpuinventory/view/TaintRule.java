package io.gpuinventory.view;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.dra.DraDriver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A DeviceTaintRule, in any of its versions. A selector's field that is null matches every device.
 *
 * @param origin null for anyone else's rule
 */
public record TaintRule(
        @Nullable String driver,
        @Nullable String pool,
        @Nullable String device,
        @Nullable String deviceClass,
        Taint taint,
        @Nullable Origin origin) {
    /** The newest first. */
    public static final List<Class<? extends HasMetadata>> VERSIONS = List.of(
            io.fabric8.kubernetes.api.model.resource.v1.DeviceTaintRule.class,
            io.fabric8.kubernetes.api.model.resource.v1beta2.DeviceTaintRule.class,
            io.fabric8.kubernetes.api.model.resource.v1alpha3.DeviceTaintRule.class);

    public static final Map<String, String> OUR_LABELS = Map.of("app.kubernetes.io/managed-by", Api.OPERATOR);

    private static final String GPU_ANNOTATION = LabelKeys.PREFIX + "gpu";
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The Node that owns one of ours, and the id of the GPU that it is for. */
    public record Origin(String node, String nodeUid, String gpuId) {}

    /** Null for one that keeps no claim off a GPU, and for one that selects by CEL, which Kubernetes 1.35 dropped. */
    public static @Nullable TaintRule of(HasMetadata stored) {
        JsonNode spec = JSON.valueToTree(stored).path("spec");
        JsonNode selector = spec.path("deviceSelector");
        JsonNode taint = spec.path("taint");
        var rule = new TaintRule(
                selector.path("driver").textValue(),
                selector.path("pool").textValue(),
                selector.path("device").textValue(),
                selector.path("deviceClassName").textValue(),
                new Taint(
                        taint.path("effect").asText(),
                        taint.path("key").asText(),
                        null,
                        taint.path("value").textValue()),
                originOf(stored.getMetadata()));
        boolean concernsGpus = selector.isObject()
                && selector.path("selectors").isEmpty()
                && (rule.driver == null || DraDriver.named(rule.driver).isPresent());
        return rule.origin != null || (concernsGpus && SliceView.repels(rule.taint.getEffect())) ? rule : null;
    }

    public boolean hits(DeviceRef ref, DeviceKind kind) {
        return SliceView.repels(taint.getEffect())
                && (driver == null || driver.equals(ref.driver().id()))
                && (pool == null || pool.equals(ref.pool()))
                && (device == null || device.equals(ref.device()))
                && (deviceClass == null || kind.inVendorsClass(deviceClass));
    }

    /** One of ours, to be written. */
    public HasMetadata as(Class<? extends HasMetadata> version, String name) {
        Origin own = requireNonNull(origin);
        HasMetadata object = JSON.convertValue(Map.of("spec", spec()), version);
        object.setMetadata(new ObjectMetaBuilder()
                .withName(name)
                .withLabels(OUR_LABELS)
                .addToAnnotations(GPU_ANNOTATION, own.gpuId())
                .withOwnerReferences(new OwnerReference("v1", null, true, "Node", own.node(), own.nodeUid()))
                .build());
        return object;
    }

    /** Without all three of driver, pool and device, a rule hits other nodes. */
    public Map<String, Object> spec() {
        return Map.of(
                "deviceSelector",
                Map.of(
                        "driver",
                        requireNonNull(driver),
                        "pool",
                        requireNonNull(pool),
                        "device",
                        requireNonNull(device)),
                "taint",
                taint);
    }

    private static @Nullable Origin originOf(ObjectMeta metadata) {
        if (!metadata.getLabels().entrySet().containsAll(OUR_LABELS.entrySet())) {
            return null;
        }
        Optional<OwnerReference> node = metadata.getOwnerReferences().stream().findFirst();
        return new Origin(
                node.map(OwnerReference::getName).orElse(""),
                node.map(OwnerReference::getUid).orElse(""),
                metadata.getAnnotations().getOrDefault(GPU_ANNOTATION, ""));
    }
}
