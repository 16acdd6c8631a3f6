/** What a command has read of a cluster, as far as it was allowed to. It holds the same views as the operator. */
package io.gpuinventory.snapshot;
