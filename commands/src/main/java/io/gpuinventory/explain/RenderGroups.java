package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.gpuinventory.view.GpuRequests;
import java.util.List;
import java.util.stream.Stream;

/** Whether a pod's users can open AMD's devices. */
final class RenderGroups {
    private RenderGroups() {}

    /** The groups that a non-root container lacks. A user that only the image names cannot be seen. */
    static List<Long> lacking(PodSpec pod, List<Long> needed) {
        PodSecurityContext shared = requireNonNullElse(pod.getSecurityContext(), new PodSecurityContext());
        List<Container> all = Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream())
                .toList();
        List<Container> asking =
                all.stream().filter(GpuRequests::asksForDevices).toList();
        return (asking.isEmpty() ? all : asking)
                .stream()
                        .map(container -> requireNonNullElse(container.getSecurityContext(), new SecurityContext()))
                        .filter(own -> nonRoot(own, shared))
                        .flatMap(own -> needed.stream().filter(gid -> !has(gid, own, shared)))
                        .distinct()
                        .toList();
    }

    private static boolean nonRoot(SecurityContext own, PodSecurityContext shared) {
        Long user = own.getRunAsUser() != null ? own.getRunAsUser() : shared.getRunAsUser();
        return user != null
                ? user != 0
                : Boolean.TRUE.equals(own.getRunAsNonRoot() != null ? own.getRunAsNonRoot() : shared.getRunAsNonRoot());
    }

    private static boolean has(Long gid, SecurityContext own, PodSecurityContext shared) {
        return shared.getSupplementalGroups().contains(gid)
                || gid.equals(shared.getFsGroup())
                || gid.equals(own.getRunAsGroup() != null ? own.getRunAsGroup() : shared.getRunAsGroup());
    }
}
