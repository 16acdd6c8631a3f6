package io.gpuinventory.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.terminal.Screen;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fleet, as status shows it.
 *
 * @param states how many GPU nodes are in each
 * @param changes newest first
 * @param operatorProblems those that the fleet names, and a fleet that disagrees with the inventories
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Overview(
        int nodeCount,
        int gpuCount,
        int usableGpuCount,
        Map<String, Integer> states,
        List<ProblemRow> problems,
        List<PoolRow> pools,
        List<ProfileRow> profiles,
        List<DriverRow> drivers,
        List<ChangeRow> changes,
        List<String> notSeen,
        List<OperatorProblem> operatorProblems,
        List<RepairRow> repairs) {

    /** @param nodes the one that has had it longest is first, and the rest of the record is about that one */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ProblemRow(
            String reason,
            String severity,
            int nodeCount,
            List<String> nodes,
            @Nullable String since,
            @Nullable String message,
            @Nullable String remedy) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record PoolRow(
            String name,
            int nodeCount,
            int gpuCount,
            int usableGpuCount,
            @Nullable Long totalDevices,
            @Nullable Long freeDevices,
            @Nullable Long largestFreeOnOneNode) {
        static PoolRow of(String name, PoolStatus pool) {
            return new PoolRow(
                    name,
                    pool.nodeCount(),
                    pool.gpuCount(),
                    pool.usableGpuCount(),
                    pool.totalDevices(),
                    pool.freeDevices(),
                    pool.largestFreeOnOneNode());
        }

        /** Null where that cannot be counted. */
        static Screen.@Nullable Span bar(@Nullable Long total, @Nullable Long free) {
            return total == null || free == null || total == 0 ? null : Screen.Span.bar(total - free, total);
        }

        static @Nullable String free(@Nullable Long total, @Nullable Long free) {
            return free == null ? null : free + (total == null ? "" : " of " + total);
        }
    }

    /** @param rejected why other nodes do not match, or why the profile is not Ready */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ProfileRow(
            String name,
            int matchingNodeCount,
            @Nullable Long freeDevices,
            @Nullable Long podsThatFit,
            @Nullable Integer podCount,
            @Nullable String rejected) {
        static ProfileRow of(String name, ProfileStatus profile) {
            String why = profile.rejected().stream()
                    .findFirst()
                    .map(first -> first.reason() + " on " + PlainText.count(first.nodeCount(), "node"))
                    .or(() -> profile.conditions().stream()
                            .filter(ready -> !"True".equals(ready.status()))
                            .findFirst()
                            .map(Condition::reason))
                    .orElse(null);
            return new ProfileRow(
                    name,
                    profile.matchingNodeCount(),
                    profile.freeDevices(),
                    profile.podsThatFit(),
                    profile.podCount(),
                    why);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record DriverRow(
            String vendor, String version, @Nullable String cudaVersion, List<String> nodes) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ChangeRow(
            String time,
            String node,
            @Nullable String change,
            @Nullable String reason,
            List<String> gpuIds,
            @Nullable String message) {}
}
