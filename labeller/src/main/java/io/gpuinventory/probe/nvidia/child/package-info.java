/** Calls NVIDIA's libraries in a process of their own, and gives their raw replies. All native calls of the labeller are here. */
package io.gpuinventory.probe.nvidia.child;
