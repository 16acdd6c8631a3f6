/** Takes a workload and a survey, and gives for each node what keeps its pods away, and how many fit. */
package io.gpuinventory.explain;
