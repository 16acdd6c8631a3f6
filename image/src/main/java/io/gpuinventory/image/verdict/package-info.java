/** Takes the GPU code of an image's files, and gives a verdict for each GPU. It does no input or output. */
package io.gpuinventory.image.verdict;
