/** Takes Nodes, inventories and pods as they come, and gives small views of them. All is bounded and checked here, once. */
package io.gpuinventory.view;
