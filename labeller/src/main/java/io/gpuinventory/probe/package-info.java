/** Takes a host, and gives facts by a deadline. Also has what the probes of all vendors share. */
package io.gpuinventory.probe;
