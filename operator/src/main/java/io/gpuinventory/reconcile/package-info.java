/** Takes those keys, works out each object from the ledger, and writes the difference. All of the operator's I/O is here. */
package io.gpuinventory.reconcile;
