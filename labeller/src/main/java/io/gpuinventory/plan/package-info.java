/** Takes the names of GPU models, and gives a made-up host that the real probes can read. */
package io.gpuinventory.plan;
