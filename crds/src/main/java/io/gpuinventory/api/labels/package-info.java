/** Takes an inventory, and gives the labels of its Node. */
package io.gpuinventory.api.labels;
