/** The flags and the output of status, explain, inspect and prune. */
package io.gpuinventory.admin;
