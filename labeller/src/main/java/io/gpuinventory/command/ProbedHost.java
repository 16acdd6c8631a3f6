package io.gpuinventory.command;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.assess.WorkloadUser;
import io.gpuinventory.capture.Capture;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.probe.nvidia.XidRule;
import io.gpuinventory.terminal.CommandFailure;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The machine that a command looks at, and how to judge it.
 *
 * @param caller the user who ran the command on that machine
 * @param kernelLog its path on the host; null to leave it alone
 */
record ProbedHost(
        Machine machine,
        @Nullable String driverRoot,
        @Nullable WorkloadUser workloadUser,
        @Nullable WorkloadUser caller,
        boolean requireHostRocm,
        Set<GpuArch> allowedArchs,
        Timing timing,
        @Nullable String kernelLog,
        Map<Integer, XidRule> xidRules) {

    /** @param origin where the text is from, for the message that refuses it */
    static SortedMap<Integer, XidRule> xidRules(String origin, String text) {
        try {
            return XidRule.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandFailure("in " + origin + ", " + e.getMessage());
        }
    }

    Probes probes() {
        return Probes.of(machine, driverRoot, timing, kernelLog, xidRules);
    }

    /** For the labeller, which judges access for no one unless it is told. */
    Policy policy(String nodeName) {
        return new Policy(nodeName, workloadUser, requireHostRocm, allowedArchs, Map.of());
    }

    Policy policyForCaller(String nodeName) {
        return new Policy(
                nodeName, workloadUser != null ? workloadUser : caller, requireHostRocm, allowedArchs, Map.of());
    }

    /** The name that a kubelet would give the machine's Node. */
    String hostName() {
        return new Attributes(machine.files().get())
                .line("/proc/sys/kernel/hostname")
                .flatMap(LabelValues::from)
                .map(name -> name.toLowerCase(Locale.ROOT).replace('_', '-'))
                .orElse("localhost");
    }

    Capture capture() {
        var settings = new HashMap<String, String>();
        settings.put("nvidia-driver-root", Objects.toString(driverRoot, ""));
        settings.put("workload-user", Objects.toString(workloadUser, ""));
        settings.put("caller", Objects.toString(caller, ""));
        settings.put("require-host-rocm", requireHostRocm ? "true" : "");
        settings.put(
                "allow-arch",
                allowedArchs.stream().map(GpuArch::toString).sorted().collect(joining(",")));
        settings.put("kernel-log", KernelLog.DEVICE.equals(kernelLog) ? "" : Objects.toString(kernelLog, ""));
        settings.put("xid", XidRule.format(xidRules));
        settings.values().removeIf(String::isEmpty);
        return Capture.take(machine, driverRoot, settings, timing, kernelLog);
    }

    /** The captured machine, judged as it was; the flags of this run add to that. */
    ProbedHost replaying(Capture capture) {
        Function<String, String> setting = name -> capture.settings().getOrDefault(name, "");
        SortedMap<Integer, XidRule> rules = xidRules("the capture's settings", setting.apply("xid"));
        rules.putAll(xidRules);
        return new ProbedHost(
                capture.machine(),
                capture.settings().get("nvidia-driver-root"),
                workloadUser != null
                        ? workloadUser
                        : WorkloadUser.parse(setting.apply("workload-user")).orElse(null),
                WorkloadUser.parse(setting.apply("caller")).orElse(null),
                requireHostRocm || Boolean.parseBoolean(setting.apply("require-host-rocm")),
                Stream.concat(
                                allowedArchs.stream(),
                                PlainText.entries(setting.apply("allow-arch")).stream()
                                        .flatMap(arch -> GpuArch.parse(arch).stream()))
                        .collect(toSet()),
                timing,
                kernelLog == null ? null : capture.settings().getOrDefault("kernel-log", KernelLog.DEVICE),
                rules);
    }
}
