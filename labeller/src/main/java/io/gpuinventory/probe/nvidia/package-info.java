/** Takes the module's files and the replies of NVML and libcuda, and gives the facts of NVIDIA's GPUs. */
package io.gpuinventory.probe.nvidia;
