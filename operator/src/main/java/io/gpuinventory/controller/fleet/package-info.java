/** Keeps the GpuFleet. */
package io.gpuinventory.controller.fleet;
