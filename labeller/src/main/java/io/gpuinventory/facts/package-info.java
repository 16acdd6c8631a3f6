/** What the probes saw, before anything is judged. */
package io.gpuinventory.facts;
