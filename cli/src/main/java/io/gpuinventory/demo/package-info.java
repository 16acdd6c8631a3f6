/** Runs the real labeller and operator on sample nodes, against an API server in the same process. */
package io.gpuinventory.demo;
