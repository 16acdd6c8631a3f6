/** Deadlines on a monotonic clock that tests can move. */
package io.gpuinventory.time;
