/** Takes facts, the policy and the previous inventory, and gives the new inventory. It does no input or output. */
package io.gpuinventory.assess;
