package io.gpuinventory.snapshot;

import io.gpuinventory.view.PodView;
import java.util.Map;

/** A pod that asks for GPUs or has claims, with what tells whose it is. */
public record GpuPod(String namespace, String name, Map<String, String> labels, PodView view) {}
