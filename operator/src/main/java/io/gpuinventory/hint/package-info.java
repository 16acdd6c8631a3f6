/** Takes a set of nodes, and gives what a pod must say to run on them. */
package io.gpuinventory.hint;
