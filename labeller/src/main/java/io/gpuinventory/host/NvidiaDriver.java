package io.gpuinventory.host;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** NVML and libcuda, asked everything at once. */
public interface NvidiaDriver {

    /**
     * Paths are on the host, with links resolved. For a null library the loader's path is tried.
     *
     * @param controlDevice opened to tell a denial from a fault
     * @param libraryFolders where to look for what the libraries themselves need
     */
    record Request(
            @Nullable String nvml,
            @Nullable String cuda,
            @Nullable String controlDevice,
            boolean withCuda,
            List<String> libraryFolders) {

        public Request(@Nullable String nvml, @Nullable String cuda, @Nullable String controlDevice, boolean withCuda) {
            this(nvml, cuda, controlDevice, withCuda, List.of());
        }
    }

    DriverReplies ask(Request request);
}
