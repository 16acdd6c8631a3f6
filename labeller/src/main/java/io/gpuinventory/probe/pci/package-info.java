/** Takes the PCI tree, and gives the list of a vendor's GPUs and the state of their links. */
package io.gpuinventory.probe.pci;
