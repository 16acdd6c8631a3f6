/** Takes an inventory, and gives the labels that the vendors' own labellers would write. */
package io.gpuinventory.compat;
