/** The resources of the operator: GpuProfile, GpuPool and GpuFleet. */
package io.gpuinventory.api.fleet;
