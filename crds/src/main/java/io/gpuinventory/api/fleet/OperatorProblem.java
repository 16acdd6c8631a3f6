package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record OperatorProblem(
        @Required @JsonPropertyDescription("KindNotWatched, NodeNotJudged, WriteDelayed or ObjectUnreadable.")
        String reason,

        @JsonPropertyDescription("The kind or the object that it concerns.") @Nullable
        String subject,

        @JsonPropertyDescription("The specifics.") @Nullable String message) {

    public static final String KIND_NOT_WATCHED = "KindNotWatched";
    public static final String NODE_NOT_JUDGED = "NodeNotJudged";
    public static final String WRITE_DELAYED = "WriteDelayed";
    public static final String OBJECT_UNREADABLE = "ObjectUnreadable";

    /** Whether something that the operator writes may be out of date because of it. Any tenant can make an unreadable object, so that is no alarm. */
    public boolean stalls() {
        return !reason.equals(OBJECT_UNREADABLE);
    }
}
