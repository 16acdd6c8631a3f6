/** Steers the pods that admission holds, and lifts their gate. */
@NullMarked
package io.gpuinventory.controller.heldpod;

import org.jspecify.annotations.NullMarked;
