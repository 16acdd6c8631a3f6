/** The native binary's entry point, and the metadata that its build derives from the code. */
@NullMarked
package io.gpuinventory.cli.nativeimage;

import org.jspecify.annotations.NullMarked;
