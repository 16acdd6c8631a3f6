/** Decides the next step of a repair from the stored repair, the Node, its inventory, its pods and the time. It does no I/O. */
@NullMarked
package io.gpuinventory.repair;

import org.jspecify.annotations.NullMarked;
