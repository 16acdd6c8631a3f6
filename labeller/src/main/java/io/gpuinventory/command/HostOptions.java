package io.gpuinventory.command;

import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.assess.WorkloadUser;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.nvidia.child.ChildDriver;
import io.gpuinventory.terminal.CommandFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which host to probe, and how to judge it. */
public final class HostOptions {
    @Option(
            names = "--host-root",
            paramLabel = "DIR",
            description = "Where the host's files are. Every path and link resolves inside it. Default: /.")
    private Path hostRoot = Path.of("/");

    @Option(
            names = "--nvidia-driver-root",
            paramLabel = "DIR",
            description = "A folder on the host to search first for NVIDIA's libraries.")
    private @Nullable String nvidiaDriverRoot;

    @Option(
            names = "--workload-user",
            paramLabel = "UID:GID[,GID...]",
            converter = Converters.ToUser.class,
            description = "Judge access to AMD's devices for this user. Default: you; in the labeller, no one.")
    private @Nullable WorkloadUser workloadUser;

    @Option(names = "--require-host-rocm", description = "Count an AMD GPU as unusable unless the host has ROCm.")
    private boolean requireHostRocm;

    @Option(
            names = "--allow-arch",
            paramLabel = "ARCH",
            split = "[,;\\s]+",
            splitSynopsisLabel = ",",
            converter = Converters.ToArch.class,
            description = "Use these small or old AMD GPUs all the same.")
    private List<GpuArch> allowedArchs = new ArrayList<>();

    @Option(
            names = "--probe-timeout",
            paramLabel = "TIME",
            converter = Converters.ToTimeout.class,
            description = "How long NVIDIA's driver may take to answer. Default: 60s.")
    private Duration probeTimeout = Duration.ofSeconds(60);

    public Probes probes() {
        return Probes.of(machine(), driverRoot());
    }

    Machine machine() {
        if (!Files.isDirectory(hostRoot)) {
            throw new CommandFailure(
                    "the host root " + hostRoot + (Files.exists(hostRoot) ? " is not a folder" : " does not exist"));
        }
        return new Machine(
                () -> new RootedFiles(hostRoot),
                System.getenv(),
                new ChildDriver(hostRoot, probeTimeout, ProcessBuilder::start));
    }

    @Nullable
    String driverRoot() {
        return nvidiaDriverRoot == null
                ? null
                : Path.of("/").resolve(nvidiaDriverRoot.strip()).normalize().toString();
    }

    /** @param defaultUser for when no flag names one */
    Policy policy(String nodeName, Optional<WorkloadUser> defaultUser) {
        return new Policy(
                nodeName,
                workloadUser != null ? workloadUser : defaultUser.orElse(null),
                requireHostRocm,
                Set.copyOf(allowedArchs),
                Map.of());
    }

    /** The name that a kubelet would give the machine's Node. */
    static String hostName(Machine machine) {
        var read = new Attributes(machine.files().get());
        return read.line("/proc/sys/kernel/hostname")
                .flatMap(LabelValues::from)
                .map(name -> name.toLowerCase(Locale.ROOT).replace('_', '-'))
                .orElse("localhost");
    }

    /** The user who runs this process; empty where there is no /proc to tell. */
    static Optional<WorkloadUser> caller() {
        String status = new RootedFiles(Path.of("/")).text("/proc/self/status").orElse("");
        Matcher ids = Pattern.compile("\nUid:\\s+\\d+\\s+(\\d+).*\nGid:\\s+\\d+\\s+(\\d+)(?s:.*)\nGroups:(.*)")
                .matcher(status);
        if (!ids.find()) {
            return Optional.empty();
        }
        List<Long> gids = Policy.entries(ids.group(2) + " " + ids.group(3)).stream()
                .map(Long::valueOf)
                .distinct()
                .toList();
        return Optional.of(new WorkloadUser(Long.parseLong(ids.group(1)), gids));
    }
}
