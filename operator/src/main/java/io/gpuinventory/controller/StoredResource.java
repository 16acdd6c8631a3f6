package io.gpuinventory.controller;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.CustomResource;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.profile.ProfileInput;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of our cluster-wide resources, without its metadata. */
public record StoredResource<S, T>(
        String uid,
        String created,
        @Nullable Long generation,
        @Nullable S spec,
        @Nullable T status) {

    public static <S, T> StoredResource<S, T> of(CustomResource<S, T> resource) {
        return new StoredResource<>(
                resource.getMetadata().getUid(),
                requireNonNullElse(resource.getMetadata().getCreationTimestamp(), ""),
                resource.getMetadata().getGeneration(),
                resource.getSpec(),
                resource.getStatus());
    }

    public List<Condition> conditions(Function<T, List<Condition>> ofStatus) {
        return status == null ? List.of() : ofStatus.apply(status);
    }

    public static ProfileInput input(StoredResource<ProfileSpec, ProfileStatus> profile) {
        return ProfileInput.of(profile.spec(), profile.generation(), profile.status());
    }
}
