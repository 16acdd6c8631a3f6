/** Takes cohorts of like nodes, and gives the GpuPools with their names and counts. */
package io.gpuinventory.pool;
