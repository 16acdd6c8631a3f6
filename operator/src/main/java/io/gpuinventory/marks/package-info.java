/** Takes a node's views and its profiles, and gives its profile labels, its condition and its taints. */
package io.gpuinventory.marks;
