package io.gpuinventory.survey;

import io.gpuinventory.view.PodView;
import java.util.Map;

/** A pod that asks for GPUs or has claims, with what tells whose it is. */
public record Holder(String namespace, String name, Map<String, String> labels, PodView view) {}
