/** The running operator: its flags, its lease, its metrics, and the list of its controllers. */
package io.gpuinventory.reconcile;
