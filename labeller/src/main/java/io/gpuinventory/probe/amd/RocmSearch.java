package io.gpuinventory.probe.amd;

import io.gpuinventory.api.inventory.HostRocm;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.LibraryFolders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds ROCm on the host. */
final class RocmSearch {
    private static final String RUNTIME = "libhsa-runtime64.so";
    private static final Pattern RELEASE = Pattern.compile("[0-9]{1,3}\\.[0-9]{1,3}(\\.[0-9]{1,3})?");

    /** A folder that may hold the runtime; the root is null for a distribution's. */
    record Installation(@Nullable String root, String libraryDir) {}

    private RocmSearch() {}

    static List<Installation> places(Attributes read, List<String> namedRoots) {
        List<String> roots = new ArrayList<>(namedRoots);
        roots.addAll(List.of("/opt/rocm", "/opt/rocm/core"));
        roots.addAll(newestFirst(read.paths("/opt/rocm", "core-")));
        roots.addAll(newestFirst(read.paths("/opt", "rocm-")));
        return Stream.concat(
                        roots.stream()
                                .flatMap(root -> Stream.of(
                                        new Installation(root, root + "/lib"),
                                        new Installation(root, root + "/lib64"))),
                        LibraryFolders.DISTRIBUTION.stream().map(folder -> new Installation(null, folder)))
                .toList();
    }

    static Optional<HostRocm> find(Attributes read, List<String> namedRoots) {
        return places(read, namedRoots).stream()
                .filter(place -> read.paths(place.libraryDir(), RUNTIME).stream()
                        .anyMatch(library -> read.info(library).isPresent()))
                .findFirst()
                .flatMap(place -> read.info(place.libraryDir())
                        .map(dir -> new HostRocm(
                                version(read, place, dir),
                                DriverText.clean(dir.realPath()).orElse(null))));
    }

    /** TheRock links /opt/rocm/lib to a folder that has the version beside it. A soname is not the release. */
    private static @Nullable String version(Attributes read, Installation place, FileInfo libraryDir) {
        if (place.root() == null) {
            return null;
        }
        String realRoot = libraryDir
                .realPath()
                .substring(0, Math.max(0, libraryDir.realPath().lastIndexOf('/')));
        return Stream.of(realRoot, place.root())
                .flatMap(root -> read.line(root + "/.info/version").stream())
                .map(RELEASE::matcher)
                .filter(Matcher::lookingAt)
                .map(Matcher::group)
                .findFirst()
                .orElse(null);
    }

    private static List<String> newestFirst(List<String> roots) {
        return roots.stream().sorted(LibraryFolders.byVersion().reversed()).toList();
    }
}
