/** The running labeller: it decides when to probe and when to publish. */
package io.gpuinventory.agent;
