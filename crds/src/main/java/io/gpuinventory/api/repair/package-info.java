/** The GpuRepair: how far the repair of one node has come. */
@NullMarked
package io.gpuinventory.api.repair;

import org.jspecify.annotations.NullMarked;
