/** Reads the InfiniBand, RoCE and EFA ports from sysfs. */
@NullMarked
package io.gpuinventory.probe.rdma;

import org.jspecify.annotations.NullMarked;
