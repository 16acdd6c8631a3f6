package io.gpuinventory.image.verdict;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.image.code.FileCode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An image's files, sorted by what each means for its verdict. */
final class ImageContents {
    private static final Pattern TENSILE_TARGET = Pattern.compile(".*_(gfx[0-9a-f]+)[^/]*", Pattern.DOTALL);

    /** The GPU code that may be the application's, or that it calls. */
    final List<CodeGroup> parts = new ArrayList<>();

    /** Why each file that may hold more code could not be read. */
    final Map<String, String> unread = new TreeMap<>();

    private final Map<LibraryRole, List<String>> byRole = new EnumMap<>(LibraryRole.class);
    private final Map<String, Set<String>> kernelsByFolder = new TreeMap<>();
    private final Map<String, Set<String>> tensileListsByFolder = new TreeMap<>();

    ImageContents(Map<String, FileCode> files, Optional<CudaVersion> declaredCuda) {
        files.forEach((path, code) -> add(path, code, declaredCuda));
        tensileListsByFolder.forEach((folder, targets) -> parts.add(ofFolder(
                folder,
                folder.contains("rocblas/") ? LibraryRole.BLAS : LibraryRole.VENDOR,
                "Tensile " + folder.contains("rocblas/"),
                targets,
                null)));
        kernelsByFolder.forEach((folder, targets) -> {
            if (!tensileListsByFolder.containsKey(folder) && !targets.isEmpty()) {
                parts.add(ofFolder(
                        folder,
                        LibraryRole.of(folder + "kernel") == LibraryRole.VENDOR
                                ? LibraryRole.VENDOR
                                : LibraryRole.OTHER,
                        folder,
                        targets,
                        declaredCuda.orElse(null)));
            }
        });
    }

    /** For the roles that matter by name, and are no parts. */
    List<String> paths(LibraryRole role) {
        return byRole.getOrDefault(role, List.of());
    }

    List<CodeGroup> parts(LibraryRole role) {
        return parts.stream().filter(part -> part.role() == role).toList();
    }

    private void add(String path, FileCode code, Optional<CudaVersion> declaredCuda) {
        LibraryRole named = LibraryRole.of(path);
        LibraryRole role = named == LibraryRole.OTHER && code.linksACompiler() ? LibraryRole.COMPILER : named;
        String folder = path.substring(0, path.lastIndexOf('/') + 1);
        if (code.unread() != null
                && role != LibraryRole.PROFILER
                && role != LibraryRole.STRAY
                && role != LibraryRole.FORWARD_COMPATIBILITY) {
            unread.put(path, code.unread());
        }
        switch (role) {
            case PROFILER -> {}
            case STRAY, FORWARD_COMPATIBILITY, PORTABLE_ENGINE, CPU_ENGINE, COMPILING_ENGINE, COMPILER, TOOLKIT ->
                byRole.computeIfAbsent(role, absent -> new ArrayList<>()).add(path);
            case TENSILE ->
                tensileListsByFolder
                        .computeIfAbsent(folder, absent -> new HashSet<>())
                        .add(TENSILE_TARGET.matcher(path).replaceFirst("$1"));
            case ENGINE, BLAS, VENDOR, OTHER -> {
                if (code.kernel() || path.endsWith(".co") || path.endsWith(".hsaco")) {
                    // Such files often lie in a folder for each target.
                    kernelsByFolder
                            .computeIfAbsent(
                                    folder.replaceFirst("(?<![^/])(amd-)?(sm_?|gfx)[0-9][^/]*/.*", ""),
                                    absent -> new HashSet<>())
                            .addAll(code.targets());
                } else if (!code.units().isEmpty()) {
                    parts.add(new CodeGroup(
                            path,
                            role,
                            LibraryRole.family(path),
                            code.units().stream()
                                    .map(unit -> CodeGroup.CodeUnit.of(unit.targets(), unit.bytes()))
                                    .toList(),
                            Optional.ofNullable(code.cuda())
                                    .flatMap(CudaVersion::parse)
                                    .or(() -> declaredCuda)
                                    .orElse(null)));
                }
            }
        }
    }

    private static CodeGroup ofFolder(
            String folder, LibraryRole role, String family, Set<String> targets, @Nullable CudaVersion cuda) {
        return new CodeGroup(folder + "*", role, family, List.of(CodeGroup.CodeUnit.of(List.copyOf(targets), 1)), cuda);
    }
}
