/** Keeps the GpuImages, and the Jobs that read them. */
@NullMarked
package io.gpuinventory.controller.image;

import org.jspecify.annotations.NullMarked;
