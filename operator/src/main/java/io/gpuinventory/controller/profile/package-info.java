/** Keeps each GpuProfile's status, and has its image read. */
package io.gpuinventory.controller.profile;
