/** Takes the bytes of one file, in one pass, and gives the GPU code in it. */
package io.gpuinventory.image.code;
