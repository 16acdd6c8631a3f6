/** Takes the PCI tree, and gives the census of a vendor's GPUs and the state of their links. */
package io.gpuinventory.probe.pci;
