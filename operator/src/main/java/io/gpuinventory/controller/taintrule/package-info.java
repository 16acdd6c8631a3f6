/** Keeps the DeviceTaintRules of unusable GPUs. */
package io.gpuinventory.controller.taintrule;
