/** Tables of hardware that both processes read. */
package io.gpuinventory.hardware;
