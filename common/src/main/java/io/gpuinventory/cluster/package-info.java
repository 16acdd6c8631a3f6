/** Reaches an API server, with a deadline on every request and watch. Serves health and metrics. */
package io.gpuinventory.cluster;
