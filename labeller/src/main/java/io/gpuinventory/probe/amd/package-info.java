/** Takes KFD's and amdgpu's files, and gives the facts of AMD's GPUs. */
package io.gpuinventory.probe.amd;
