package io.gpuinventory.command;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.facts.Facts;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "probe", description = "Show this machine's GPUs, and why any cannot be used. Needs no cluster.")
public final class ProbeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions host;

    @Mixin
    private NodeNameOption node;

    @Mixin
    private OutputOption output;

    @Mixin
    private CompatOptions compat;

    @Option(names = "--check", description = "Exit 1 unless the machine has a usable GPU.")
    private boolean check;

    @Override
    public Integer call() {
        ProbedHost probed = host.probed();
        Policy policy = probed.policyForCaller(node.name(probed));
        Facts facts = probed.probes().all();
        InventoryStatus status = Assessment.assess(facts, null, policy, Instant.now());
        output.print(
                command,
                policy.nodeName(),
                status,
                facts,
                compat.compat().labels(facts, status).values());
        return check && NodeState.of(status).verdict() != Verdict.TRUE ? 1 : 0;
    }
}
