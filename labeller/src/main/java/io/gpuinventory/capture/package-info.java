/** Records what the probes read of a host, masks it, and gives it back as a host. */
package io.gpuinventory.capture;
