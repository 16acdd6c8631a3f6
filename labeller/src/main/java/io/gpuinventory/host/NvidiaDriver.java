package io.gpuinventory.host;

import org.jspecify.annotations.Nullable;

/** NVML and libcuda, asked everything at once. */
public interface NvidiaDriver {

    /**
     * Paths are on the host, with links resolved. For a null library the loader's path is tried.
     *
     * @param controlDevice opened to tell a denial from a fault
     */
    record Request(
            @Nullable String nvml,
            @Nullable String cuda,
            @Nullable String controlDevice,
            boolean withCuda) {}

    DriverReplies ask(Request request);
}
