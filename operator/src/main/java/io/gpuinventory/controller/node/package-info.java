/** Keeps each Node's profile labels, taints and conditions. */
package io.gpuinventory.controller.node;
