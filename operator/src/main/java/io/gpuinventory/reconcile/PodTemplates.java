package io.gpuinventory.reconcile;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.terminal.CommandFailure;

/** Reads the pod templates that flags give as JSON. */
final class PodTemplates {
    private PodTemplates() {}

    static PodTemplateSpec parse(String flag, String json) {
        try {
            PodTemplateSpec template = new ObjectMapper().readValue(json, PodTemplateSpec.class);
            if (template != null
                    && template.getSpec() != null
                    && !template.getSpec().getContainers().isEmpty()) {
                return template;
            }
        } catch (JsonProcessingException e) {
            throw CommandFailure.usage(flag + " is no pod template in JSON: " + e.getOriginalMessage());
        }
        throw CommandFailure.usage(flag + " has no container");
    }
}
