/** The flags and the output of probe, labeller, capture and plan. */
package io.gpuinventory.command;
