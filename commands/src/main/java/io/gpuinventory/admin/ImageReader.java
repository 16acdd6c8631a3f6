package io.gpuinventory.admin;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.terminal.CommandFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/** Reads images into a snapshot, for explain. One that cannot be read costs only what it would have said. */
record ImageReader(Inspector inspector, ClusterSnapshot snapshot) {
    void read(List<Workload> workloads) {
        var found = new HashMap<String, Optional<Inspection>>();
        for (Workload workload : workloads) {
            workload.gpuImages()
                    .forEach(image -> found.computeIfAbsent(image, this::pull).ifPresent(inspection -> {
                        snapshot.images.put(image, inspection.code());
                        snapshot.scanned.put(image, ScanReport.of(inspection).asAnswer(GpuImageStatus.UNREAD, null));
                    }));
            GpuProfile profile =
                    workload.kind().equals(Workload.PROFILE) ? snapshot.profiles.get(workload.name()) : null;
            String image = profile == null ? null : profile.getSpec().image();
            if (image != null) {
                Inspection inspection = found.computeIfAbsent(image, this::pull)
                        .orElseThrow(() -> new CommandFailure("cannot read the image of the profile " + workload.name()
                                + ": " + snapshot.unreadImages.get(image)));
                // As the operator's scan would leave it.
                requireNonNull(profile)
                        .setStatus(new ProfileStatus(0, null, null, List.of(), List.of(), List.of())
                                .withImage(ScanReport.of(inspection).asStatus(image, null), List.of()));
            }
        }
    }

    private Optional<Inspection> pull(String image) {
        try {
            return Optional.of(inspector.pull(image));
        } catch (ImageFailure e) {
            snapshot.unreadImages.put(image, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }
}
