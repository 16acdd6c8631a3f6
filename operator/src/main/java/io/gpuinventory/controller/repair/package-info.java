/** Makes a GpuRepair for each node with a fault, and carries out its steps. */
@NullMarked
package io.gpuinventory.controller.repair;

import org.jspecify.annotations.NullMarked;
