package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Rdma(
        @JsonPropertyDescription("Every RDMA port, sorted by address. At most 128.")
        List<RdmaPort> ports,

        @JsonPropertyDescription(
                "Whether a peer-memory module for GPUDirect is loaded. False is no fault, since dma-buf may serve.")
        @Nullable
        Boolean peerMemory,

        @JsonPropertyDescription(
                "The ports of one kind and rate that have the largest total rate. Absent until a port has been active.")
        @Nullable
        RdmaFabric fabric) {
    public Rdma {
        ports = Api.orEmpty(ports);
    }

    public boolean inFabric(RdmaPort port) {
        return fabric != null
                && Objects.equals(port.kind(), fabric.kind())
                && Objects.equals(port.usualRate(), fabric.gbps());
    }
}
