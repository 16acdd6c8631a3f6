/** The GpuImage resource: what one image has code for. */
@NullMarked
package io.gpuinventory.api.image;

import org.jspecify.annotations.NullMarked;
