package io.gpuinventory.probe.amd;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import java.util.List;
import java.util.Optional;

/** The device files that ROCm opens. They are only looked at: opening a render node wakes the card. */
final class AmdDevices {
    static final String KFD = "/dev/kfd";
    static final String DRI = "/dev/dri";
    static final String RENDER = "renderD";

    private AmdDevices() {}

    static void check(HostFiles files, GpuDraft gpu, Optional<String> pciFolder, List<KfdNode> nodes) {
        try {
            require(files, gpu, KFD, Reason.KFD_DEVICE_MISSING);
            for (String name : renderNodes(files, pciFolder, nodes)) {
                require(files, gpu, DRI + "/" + name, Reason.RENDER_NODE_MISSING);
            }
        } catch (UnreadableException e) {
            gpu.symptoms.add(Symptom.of(e));
            gpu.unheard.add(Source.DEVICE_FILES);
        }
    }

    private static void require(HostFiles files, GpuDraft gpu, String path, Reason reason) {
        // A container runtime that is told to mount a missing device leaves a folder in its place.
        files.info(path)
                .filter(info -> !info.directory())
                .ifPresentOrElse(
                        gpu.devices::add,
                        () -> gpu.symptoms.add(new Symptom(
                                reason, path + " does not exist, and ROCm cannot reach the GPU without it.")));
    }

    private static List<String> renderNodes(HostFiles files, Optional<String> pciFolder, List<KfdNode> nodes) {
        if (nodes.stream().allMatch(node -> node.renderMinor() != 0)) {
            return nodes.stream().map(node -> RENDER + node.renderMinor()).toList();
        }
        // KFD does not say which is this GPU's. The device may; else it could be any.
        return pciFolder
                .flatMap(folder -> files.names(folder + "/drm", RENDER))
                .or(() -> files.names(DRI, RENDER))
                .filter(names -> !names.isEmpty())
                .orElse(List.of(RENDER + "*"));
    }
}
