package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.NvidiaDriver;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The driver as it is installed on the host.
 *
 * @param libraryFolders those that may hold what the libraries need
 * @param vgpuManager whether the module that hands GPUs to virtual machines is loaded
 * @param placesTried for the message when there is no library
 */
record DriverInstallation(
        Optional<String> moduleVersion,
        Optional<FileInfo> nvml,
        Optional<FileInfo> cuda,
        Optional<FileInfo> controlDevice,
        List<String> libraryFolders,
        boolean vgpuManager,
        Supplier<String> placesTried) {

    NvidiaDriver.Request request(boolean withCuda) {
        return new NvidiaDriver.Request(
                nvml.map(FileInfo::realPath).orElse(null),
                cuda.map(FileInfo::realPath).orElse(null),
                controlDevice.map(FileInfo::realPath).orElse(null),
                withCuda,
                libraryFolders);
    }

    String versions() {
        return Stream.concat(
                        moduleVersion.map(version -> "module " + version).stream(),
                        Stream.of(nvml, cuda).flatMap(Optional::stream).map(FileInfo::name))
                .collect(joining(", "));
    }

    /** For when neither library answers. */
    Symptom noLibrary(DriverReplies replies) {
        return new Symptom(
                Reason.DRIVER_LIBRARY_MISSING,
                whyUnloadable(replies)
                        .map(why -> "The module is loaded, but its library does not load: " + why)
                        .orElseGet(() -> "The module is loaded, but neither libnvidia-ml.so.1 nor libcuda.so.1 is in "
                                + placesTried.get() + "."));
    }

    /** For when one library answers, and the other is there but does not load. */
    Optional<Symptom> unloadable(DriverReplies replies) {
        return whyUnloadable(replies)
                .map(why -> new Symptom(
                                Reason.DRIVER_LIBRARY_MISSING,
                                "One of the driver's libraries does not load, so its checks are left out: " + why)
                        .tolerable());
    }

    static Optional<String> loadFailure(DriverReplies replies, String library) {
        return Optional.ofNullable(replies.calls().get("dlopen/" + library))
                .filter(reply -> reply.code() != 0)
                .map(DriverReplies.Reply::value);
    }

    private Optional<String> whyUnloadable(DriverReplies replies) {
        return nvml.flatMap(found -> loadFailure(replies, "nvml"))
                .or(() -> cuda.flatMap(found -> loadFailure(replies, "cuda")));
    }
}
