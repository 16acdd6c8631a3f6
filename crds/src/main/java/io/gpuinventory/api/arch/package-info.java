/** Architectures, CUDA versions and sizes, each parsed once from what people type. */
package io.gpuinventory.api.arch;
