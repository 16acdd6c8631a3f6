/** Takes the bytes of layers, and gives the files with GPU code that are left when they are stacked. */
package io.gpuinventory.image.layer;
