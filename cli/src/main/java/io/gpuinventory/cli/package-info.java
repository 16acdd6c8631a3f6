/** The entry point: it picks a command, reads flags from the environment too, and turns failures into messages. */
package io.gpuinventory.cli;
