/** Takes each change of a view, keeps the totals running, and gives the keys of the objects that the change touches. */
package io.gpuinventory.ledger;
