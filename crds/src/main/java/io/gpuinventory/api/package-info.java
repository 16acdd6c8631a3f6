/** What all resources share. This package and those under it are a public contract. */
package io.gpuinventory.api;
