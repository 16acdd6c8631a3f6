/** What bounds a scan, and how it fails. */
package io.gpuinventory.image.limit;
