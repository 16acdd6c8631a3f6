/** Takes each node's part, and gives the status of the GpuFleet. */
package io.gpuinventory.fleet;
