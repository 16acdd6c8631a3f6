/** A host's files and its NVIDIA driver, as the probes see them: real, captured or sketched. */
package io.gpuinventory.host;
