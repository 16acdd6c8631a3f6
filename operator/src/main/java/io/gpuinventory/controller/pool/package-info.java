/** Keeps the GpuPools. */
package io.gpuinventory.controller.pool;
