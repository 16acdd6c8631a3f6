package io.gpuinventory.assess;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.host.FileInfo;
import java.util.List;
import java.util.Optional;

/** Who may open a set of AMD device files, and the groups that make it possible. */
record RenderAccess(String who, List<Long> gids) {

    static Optional<RenderAccess> of(List<FileInfo> devices) {
        List<FileInfo> closed = devices.stream()
                .filter(device -> !WorkloadUser.readWrite(device.mode()))
                .toList();
        List<FileInfo> byGroup = closed.stream()
                .filter(device -> WorkloadUser.readWrite(device.mode() >> 3))
                .toList();
        String who = closed.isEmpty()
                ? AmdSoftware.EVERYONE
                : byGroup.size() == closed.size() ? AmdSoftware.GROUP : AmdSoftware.OWNER;
        return devices.isEmpty()
                ? Optional.empty()
                : Optional.of(new RenderAccess(
                        who,
                        byGroup.stream().map(FileInfo::gid).distinct().sorted().toList()));
    }

    String gidList() {
        return gids.stream().map(String::valueOf).collect(joining(","));
    }
}
