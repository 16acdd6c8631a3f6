/** Takes the kernel log's records and each vendor's grammar, and gives a bounded digest of what they say about GPUs. */
package io.gpuinventory.probe.log;
