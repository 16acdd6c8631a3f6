/** Tells each pod that holds a failed GPU. */
package io.gpuinventory.controller.failedpod;
