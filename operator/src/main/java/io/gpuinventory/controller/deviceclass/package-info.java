/** Keeps each profile's DeviceClass. */
package io.gpuinventory.controller.deviceclass;
