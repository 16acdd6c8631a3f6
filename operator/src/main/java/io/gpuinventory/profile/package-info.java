/** Takes a GpuProfile's spec, and gives the rules that judge a node or a device, and the profile's status. */
package io.gpuinventory.profile;
