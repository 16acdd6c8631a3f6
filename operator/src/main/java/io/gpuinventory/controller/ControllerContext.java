package io.gpuinventory.controller;

import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.time.Ticker;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a controller works with.
 *
 * @param problems what keeps the operator from its work now
 * @param clock dates conditions and Events; all waiting is by the ticker
 */
public record ControllerContext(
        ClusterCache cache,
        Ledger ledger,
        ApiWriter writes,
        Supplier<List<OperatorProblem>> problems,
        InstantSource clock,
        Ticker ticker) {}
