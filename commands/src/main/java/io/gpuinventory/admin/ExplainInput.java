package io.gpuinventory.admin;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassSpec;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.RdmaSpec;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.snapshot.ClassView;
import io.gpuinventory.snapshot.ClusterSnapshot;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sorts the objects that explain is given into workloads, what they depend on, and the rest. */
final class ExplainInput {
    /** For each object, its roles. */
    final List<List<Workload>> objects = new ArrayList<>();

    final List<ExplainResult.SkippedObject> skipped = new ArrayList<>();
    private final List<Consumer<ClusterSnapshot>> additions = new ArrayList<>();

    static ExplainInput ofFiles(List<Manifest> manifests, ClaimLookup claims) {
        var input = new ExplainInput();
        for (Manifest manifest : manifests) {
            Optional<Workloads> kind = Workloads.of(manifest);
            if (kind.isPresent()) {
                input.addWorkload(kind.get(), manifest, manifest.namespaceOr(claims.defaultNamespace()), role -> {
                    PodChecks.check(role.pod(), manifest);
                    return claims.resolve(role, Map.of());
                });
            } else if (manifest.is(HasMetadata.getApiVersion(GpuProfile.class), "GpuProfile")) {
                GpuProfile profile = profileOf(manifest);
                input.additions.add(snapshot -> snapshot.unapplied(profile));
                input.objects.add(List.of(Workload.ofProfile(manifest.name())));
            } else if (manifest.is(HasMetadata.getApiVersion(DeviceClass.class), "DeviceClass")) {
                var given = new DeviceClass();
                given.setSpec(manifest.required("/spec", DeviceClassSpec.class));
                input.additions.add(snapshot -> snapshot.classes.put(manifest.name(), ClassView.of(given)));
            } else if (!manifest.text("/kind").startsWith("ResourceClaim")) {
                input.skip(manifest, manifest.asksForGpus() ? "explain does not know this kind" : null);
            }
        }
        return input;
    }

    /** @param resolver looks up a role's claims */
    void addWorkload(Workloads kind, Manifest manifest, String namespace, UnaryOperator<Workload> resolver) {
        Optional<String> obstacle = kind.obstacle(manifest);
        List<Workload> roles = obstacle.isPresent()
                ? List.of()
                : kind.read(manifest, namespace).stream().map(resolver).toList();
        if (roles.isEmpty()) {
            skip(manifest, obstacle.orElse(null));
        } else {
            objects.add(roles);
        }
    }

    List<Workload> workloads() {
        return objects.stream().flatMap(List::stream).toList();
    }

    /** Puts the profiles and classes of the files in the place of the cluster's. */
    void addTo(ClusterSnapshot snapshot) {
        additions.forEach(addition -> addition.accept(snapshot));
    }

    private void skip(Manifest manifest, @Nullable String why) {
        skipped.add(new ExplainResult.SkippedObject(
                manifest.text("/kind"), manifest.text("/metadata/name"), why != null, why));
    }

    /** A field that is misspelt would be dropped, and the profile would match more than its author means. */
    private static GpuProfile profileOf(Manifest manifest) {
        requireKnownFields(manifest, "spec", ProfileSpec.class);
        requireKnownFields(manifest, "spec.rdma", RdmaSpec.class);
        GpuProfile profile = Resources.named(new GpuProfile(), manifest.name());
        profile.setSpec(manifest.optional("/spec", ProfileSpec.class).orElse(ProfileSpec.ANY));
        return profile;
    }

    private static void requireKnownFields(Manifest manifest, String path, Class<? extends Record> type) {
        Set<String> known = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .collect(toSet());
        manifest.tree().at("/" + path.replace('.', '/')).fieldNames().forEachRemaining(field -> {
            if (!known.contains(field)) {
                throw manifest.fault("the profile's " + path + " has the unknown field " + field);
            }
        });
    }
}
