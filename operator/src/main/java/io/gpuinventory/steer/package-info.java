/** Which nodes an image cannot run on, and the node affinity that keeps a pod off them. */
@NullMarked
package io.gpuinventory.steer;

import org.jspecify.annotations.NullMarked;
