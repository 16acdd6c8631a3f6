/** What the vendors' DRA drivers call things, and how a published device is joined to a GPU. */
package io.gpuinventory.dra;
