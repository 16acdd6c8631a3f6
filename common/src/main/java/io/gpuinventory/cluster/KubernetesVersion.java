package io.gpuinventory.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.VersionInfo;
import java.util.Optional;
import java.util.OptionalInt;

/** Which Kubernetes a cluster runs. */
public final class KubernetesVersion {
    private KubernetesVersion() {}

    /** 34 for 1.34, which some clouds give as "34+". Empty where the API server does not say. */
    public static OptionalInt minor(KubernetesClient client) {
        try {
            return Optional.ofNullable(client.getKubernetesVersion()).map(VersionInfo::getMinor).stream()
                    .filter(minor -> minor.matches("[0-9]{1,4}[+]?"))
                    .mapToInt(minor -> Integer.parseInt(minor.replace("+", "")))
                    .findFirst();
        } catch (KubernetesClientException e) {
            return OptionalInt.empty();
        }
    }
}
