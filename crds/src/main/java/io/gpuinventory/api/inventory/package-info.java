/** The GpuInventory: one node's GPUs, their verdicts, and the findings behind those. */
package io.gpuinventory.api.inventory;
