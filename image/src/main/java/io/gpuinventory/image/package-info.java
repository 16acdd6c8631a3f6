/** Takes the name of an image, an archive or a path, and gives the GPU code of each of its files. It runs and unpacks nothing. */
package io.gpuinventory.image;
