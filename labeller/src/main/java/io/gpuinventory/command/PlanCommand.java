package io.gpuinventory.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Plan;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description =
                "Show the inventory or labels of a machine that does not exist yet, for an autoscaler's template.")
public final class PlanCommand implements Runnable {
    private static final int MAX_COUNT = 64;
    private static final String NODE_NAME = "planned";

    @Spec
    private CommandSpec command;

    @Option(names = "--model", paramLabel = "NAME", description = "A model from --list.")
    private @Nullable String modelName;

    @Option(names = "--count", paramLabel = "N", description = "How many GPUs the machine has. Default: 1.")
    private int count = 1;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Converters.ToMemory.class,
            description = "The memory of each GPU, such as 16Gi. Default: the catalogue's.")
    private @Nullable Long memoryBytes;

    @Option(
            names = "--partition",
            paramLabel = "PROFILE",
            description = "Fill each GPU with this MIG profile or AMD partition mode.")
    private @Nullable String profile;

    @Mixin
    private AllowArchOption allowArch;

    @Option(names = "--list", description = "List the catalogue.")
    private boolean list;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        if (list) {
            Screen.of(command)
                    .table(
                            "MODEL PRODUCT ARCH UNITS MEMORY PARTITIONS",
                            Catalogue.models().stream()
                                    .map(model -> Screen.row(
                                            model.name(),
                                            model.product(),
                                            model.arch(),
                                            model.units(),
                                            sharesRam(model) ? "shared" : MemorySize.rounded(model.memoryBytes()),
                                            profiles(model)))
                                    .toList());
            return;
        }
        if (count < 1 || count > MAX_COUNT) {
            throw CommandFailure.usage("--count must be from 1 to " + MAX_COUNT + ", not " + count);
        }
        GpuModel model = model();
        var policy = new Policy(NODE_NAME, null, false, allowArch.archs(), Map.of());
        output.print(
                command,
                NODE_NAME,
                Plan.of(model, count, partition(model), policy, Instant.now()),
                new Facts(Host.UNKNOWN, List.of(), List.of(), List.of()),
                List.of());
    }

    private GpuModel model() {
        if (modelName == null) {
            throw CommandFailure.usage("Give --model, or --list to see the models");
        }
        List<GpuModel> matches = Catalogue.matching(modelName);
        if (matches.size() != 1) {
            String choices = (matches.isEmpty() ? Catalogue.models() : matches)
                    .stream().map(GpuModel::name).collect(joining(", "));
            throw CommandFailure.usage("'" + modelName + "' is "
                    + (matches.isEmpty() ? "not in the catalogue" : "ambiguous") + ": choose from " + choices);
        }
        GpuModel model = matches.get(0);
        // An iGPU's memory depends on the host's RAM, and 0 is how the kernel says "unknown".
        return model.withMemory(requireNonNullElse(memoryBytes, sharesRam(model) ? 0 : model.memoryBytes()));
    }

    private @Nullable Partition partition(GpuModel model) {
        if (profile == null || Set.of("none", "spx").contains(profile.strip().toLowerCase(Locale.ROOT))) {
            return null;
        }
        Partition partition = model.partition(profile)
                .orElseThrow(() -> CommandFailure.usage(model.name() + " has no partition '" + profile + "': it has "
                        + requireNonNullElse(profiles(model), "none")));
        if (partition.count() * requireNonNull(partition.memoryBytes()) > model.memoryBytes()) {
            throw CommandFailure.usage("--memory is that of the whole GPU, and is too small for " + partition.count()
                    + " x " + partition.profile());
        }
        return partition;
    }

    private static boolean sharesRam(GpuModel model) {
        return model.arch().match(sm -> false, Gfx::integrated);
    }

    private static @Nullable String profiles(GpuModel model) {
        return model.partitions().isEmpty()
                ? null
                : model.partitions().stream().map(Partition::profile).collect(joining(" "));
    }
}
