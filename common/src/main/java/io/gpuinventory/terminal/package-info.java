/** Takes results and failures, and gives text for a person or a pipe. No text that it prints can drive the terminal. */
package io.gpuinventory.terminal;
