/** Takes the views of one node, and gives what it offers and what is free on it. Sums that over nodes that are alike. */
package io.gpuinventory.supply;
