/** The flags and the output of operator, status, explain, inspect and prune. */
package io.gpuinventory.admin;
