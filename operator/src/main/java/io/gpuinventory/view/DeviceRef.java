package io.gpuinventory.view;

import io.gpuinventory.dra.DraDriver;

/** How claims and taint rules name a published device. */
public record DeviceRef(DraDriver driver, String pool, String device) {}
