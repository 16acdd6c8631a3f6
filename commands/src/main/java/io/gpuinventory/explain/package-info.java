/** Takes a workload and a snapshot of the cluster, and gives for each node what keeps its pods away, and how many fit. */
package io.gpuinventory.explain;
