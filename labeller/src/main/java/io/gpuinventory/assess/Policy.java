package io.gpuinventory.assess;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about how to judge a node.
 *
 * @param annotations the Node's, of which ignore-gpus, ignore-rdma-ports, allow-arch, expected-gpus, clear-faults and accept-warnings count
 */
public record Policy(
        String nodeName,
        @Nullable WorkloadUser workloadUser,
        boolean requireHostRocm,
        Set<GpuArch> allowedArchs,
        Map<String, String> annotations) {

    private static final int MAX_EXPECTED_GPUS = 256;

    public static Policy lenient(String nodeName) {
        return new Policy(nodeName, null, false, Set.of(), Map.of());
    }

    public Policy annotated(Map<String, String> nodeAnnotations) {
        return new Policy(nodeName, workloadUser, requireHostRocm, allowedArchs, nodeAnnotations);
    }

    boolean allows(GpuArch arch) {
        return allowedArchs.contains(arch)
                || annotation(LabelKeys.ALLOW_ARCH_ANNOTATION)
                        .anyMatch(entry ->
                                GpuArch.parse(entry).filter(arch::equals).isPresent());
    }

    Optional<Symptom> ignored(Gpu gpu) {
        return Symptom.when(
                annotation(LabelKeys.IGNORE_GPUS_ANNOTATION).anyMatch(entry -> names(entry, gpu)),
                Reason.IGNORED,
                "The Node's annotation " + LabelKeys.IGNORE_GPUS_ANNOTATION + " names the GPU.");
    }

    boolean ignores(RdmaPort port) {
        return annotation(LabelKeys.IGNORE_RDMA_PORTS_ANNOTATION).anyMatch(entry -> names(entry, port));
    }

    Optional<Symptom> unknownRdmaPort(List<RdmaPort> ports) {
        return fault(
                LabelKeys.IGNORE_RDMA_PORTS_ANNOTATION,
                entry -> ports.stream().noneMatch(port -> names(entry, port)),
                "is not the PCI address or the name of an RDMA device of this node");
    }

    Optional<Integer> expectedGpus() {
        return Optional.of(annotations
                        .getOrDefault(LabelKeys.EXPECTED_GPUS_ANNOTATION, "")
                        .strip())
                .filter(text -> text.matches("[0-9]{1,9}"))
                .map(Integer::valueOf)
                .filter(count -> count <= MAX_EXPECTED_GPUS);
    }

    Optional<String> clearFaults() {
        return Optional.of(PlainText.line(annotations.getOrDefault(LabelKeys.CLEAR_FAULTS_ANNOTATION, ""), 256))
                .filter(value -> !value.isEmpty());
    }

    /** Only a reason that leaves a GPU usable can be accepted. */
    boolean accepts(Reason reason) {
        return reason.verdict() == Verdict.TRUE
                && annotation(LabelKeys.ACCEPT_WARNINGS_ANNOTATION).anyMatch(reason.id()::equalsIgnoreCase);
    }

    /** Entries that have no effect, which their author would want to know. */
    List<Symptom> annotationFaults(List<Gpu> gpus) {
        return Stream.of(
                        fault(
                                LabelKeys.IGNORE_GPUS_ANNOTATION,
                                entry -> gpus.stream().noneMatch(gpu -> names(entry, gpu)),
                                "is not the PCI address or UUID of a GPU of this node"),
                        fault(
                                LabelKeys.ALLOW_ARCH_ANNOTATION,
                                entry -> GpuArch.parse(entry).isEmpty(),
                                "is not an architecture such as gfx1036"),
                        fault(
                                LabelKeys.EXPECTED_GPUS_ANNOTATION,
                                entry -> expectedGpus().isEmpty(),
                                "is not one number from 0 to " + MAX_EXPECTED_GPUS),
                        fault(
                                LabelKeys.EXPECTED_GPUS_ANNOTATION,
                                entry -> expectedGpus()
                                        .filter(count -> count < gpus.size())
                                        .isPresent(),
                                "is fewer than the " + PlainText.count(gpus.size(), "GPU")
                                        + " that the node has, so one could be lost unnoticed"),
                        fault(
                                LabelKeys.ACCEPT_WARNINGS_ANNOTATION,
                                entry -> Arrays.stream(Reason.values())
                                        .noneMatch(reason ->
                                                accepts(reason) && reason.id().equalsIgnoreCase(entry)),
                                "is not the reason of a warning, such as LinkDegraded"))
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Symptom> fault(String key, Predicate<String> faulty, String why) {
        return annotation(key)
                .filter(faulty)
                .findFirst()
                .map(entry -> new Symptom(
                        Reason.ANNOTATION_INVALID,
                        "In the annotation " + key + ", '" + PlainText.line(entry, 60) + "' " + why + "."));
    }

    private Stream<String> annotation(String key) {
        return PlainText.entries(annotations.getOrDefault(key, "")).stream();
    }

    private static boolean names(String entry, Gpu gpu) {
        String name = bare(entry);
        return name.equals(bare(gpu.id()))
                || (gpu.uuid() != null && name.equals(bare(gpu.uuid())))
                || PciAddress.parse(name)
                        .filter(address -> address.toString().equals(gpu.pciAddress()))
                        .isPresent();
    }

    /** An entry is a device, or one port of it after a slash. */
    private static boolean names(String entry, RdmaPort port) {
        String device = entry.endsWith("/" + port.port()) ? entry.substring(0, entry.lastIndexOf('/')) : entry;
        return device.equalsIgnoreCase(port.device())
                || PciAddress.parse(device)
                        .filter(address -> address.toString().equals(port.address()))
                        .isPresent();
    }

    private static String bare(String name) {
        return name.toLowerCase(Locale.ROOT).replaceFirst("^(pci:|uuid:)?(gpu-)?", "");
    }
}
