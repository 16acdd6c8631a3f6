package io.gpuinventory.host;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** All that the probes can look at: a real host, a capture of one, or a sample. */
public record Machine(Supplier<HostFiles> files, Map<String, String> environment, NvidiaDriver nvidiaDriver) {
    /** The variables that the probes read. */
    public static final List<String> CUDA_VARIABLES =
            List.of("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR");

    public static final List<String> ROCM_VARIABLES = List.of("ROCM_PATH", "HIP_PATH", "HSA_PATH");

    /** The folders that these variables name, in order. */
    public List<String> foldersNamedBy(List<String> variables) {
        return variables.stream()
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(path -> path.startsWith("/"))
                .toList();
    }
}
