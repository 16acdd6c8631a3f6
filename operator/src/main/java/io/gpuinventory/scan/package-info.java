/** What passes between the operator and a scan Job: which images may be read, and the few facts that come back. */
package io.gpuinventory.scan;
