package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.LibraryFolders;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the CUDA toolkits on the host, by their libnvrtc. */
final class CudaToolkits {
    private static final int MAX_TOOLKITS = 12;
    private static final Pattern NVRTC =
            Pattern.compile("libnvrtc\\.so(?:\\.([1-9][0-9]?(?:\\.[0-9]{1,2})?)(?:\\.[0-9]+)*)?");

    private CudaToolkits() {}

    /** In the order of the search. Which one is selected depends on the driver, and is left to the assessment. */
    static List<CudaToolkit> find(Attributes read, List<String> namedRoots) {
        List<String> roots = new ArrayList<>(namedRoots);
        roots.add("/usr/local/cuda");
        roots.addAll(read.paths("/usr/local", "cuda-"));
        var byLibrary = new LinkedHashMap<String, CudaToolkit>();
        for (String root : roots) {
            Stream<String> targets = read.paths(root + "/targets", "").stream().map(target -> target + "/lib");
            add(
                    read,
                    root,
                    Stream.concat(Stream.of(root + "/lib64", root + "/lib"), targets)
                            .toList(),
                    byLibrary);
        }
        LibraryFolders.DISTRIBUTION.forEach(folder -> add(read, folder, List.of(folder), byLibrary));
        return byLibrary.values().stream().limit(MAX_TOOLKITS).toList();
    }

    private static void add(Attributes read, String root, List<String> folders, Map<String, CudaToolkit> byLibrary) {
        // The soname hides the minor version, so the longest name tells the most.
        folders.stream()
                .flatMap(folder -> read.paths(folder, "libnvrtc.so").stream())
                .flatMap(path -> read.info(path).stream())
                .filter(library -> NVRTC.matcher(library.name()).matches()
                        && !library.realPath().contains("/stubs/"))
                .max(Comparator.comparing(FileInfo::name, LibraryFolders.byVersion()))
                .ifPresent(library -> {
                    Matcher name = NVRTC.matcher(library.name());
                    String path = read.info(root)
                            .map(FileInfo::realPath)
                            .flatMap(DriverText::clean)
                            .orElse("/");
                    byLibrary.putIfAbsent(
                            library.realPath(), new CudaToolkit(name.matches() ? name.group(1) : null, path, false));
                });
    }
}
