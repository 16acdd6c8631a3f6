/** Takes an inventory and what the cluster has, and writes the difference: labels, the GpuInventory and Events. */
package io.gpuinventory.publish;
