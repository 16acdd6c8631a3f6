package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole ResourceClaimTemplate, under the same names, to be applied in the pod's namespace. */
@ApiObject
public record ClaimTemplate(
        @JsonPropertyDescription("resource.k8s.io/v1.") String apiVersion,
        @JsonPropertyDescription("ResourceClaimTemplate.") String kind,

        @JsonPropertyDescription("Its name, which the hint's podSpec uses.")
        Metadata metadata,

        @JsonPropertyDescription("What each pod gets.") Template spec) {
    /** The name of the request, and of the claim in the pod. */
    public static final String GPU = "gpu";

    /** @param expression narrows the class down; null for all of it */
    public static ClaimTemplate of(String name, String deviceClassName, int count, @Nullable String expression) {
        var request = new Request(
                GPU,
                new Exactly(
                        deviceClassName,
                        count,
                        expression == null ? List.of() : List.of(new Selector(new Cel(expression)))));
        return new ClaimTemplate(
                "resource.k8s.io/v1",
                "ResourceClaimTemplate",
                new Metadata(name),
                new Template(new Claim(new Devices(List.of(request)))));
    }

    @ApiObject
    public record Metadata(
            @JsonPropertyDescription("The template's name.") String name) {}

    @ApiObject
    public record Template(
            @JsonPropertyDescription("The claim that is made for each pod.")
            Claim spec) {}

    @ApiObject
    public record Claim(
            @JsonPropertyDescription("The devices that it asks for.")
            Devices devices) {}

    @ApiObject
    public record Devices(
            @JsonPropertyDescription("All of these must be met.")
            List<Request> requests) {}

    @ApiObject
    public record Request(
            @JsonPropertyDescription("The request's name.") String name,
            @JsonPropertyDescription("What will do.") Exactly exactly) {}

    @ApiObject
    public record Exactly(
            @JsonPropertyDescription("The class that the devices are of.")
            String deviceClassName,

            @JsonPropertyDescription("How many devices.") int count,

            @JsonPropertyDescription("What else they must meet.")
            List<Selector> selectors) {
        public Exactly {
            selectors = Api.orEmpty(selectors);
        }
    }

    @ApiObject
    public record Selector(
            @JsonPropertyDescription("A rule in CEL.") Cel cel) {}

    @ApiObject
    public record Cel(
            @JsonPropertyDescription("True of a device that will do.")
            String expression) {}
}
