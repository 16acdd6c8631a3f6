package io.gpuinventory.ledger;

import io.gpuinventory.view.GpuNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The objects that may no longer be as wanted. */
public final class Touched {
    /** Nodes that are to lose a label or to have other taints, which keeps pods off sick GPUs. */
    public final Set<String> urgentNodes = new HashSet<>();

    /** Nodes that are only to gain labels. */
    public final Set<String> nodes = new HashSet<>();

    /** Nodes whose condition differs. */
    public final Set<String> conditions = new HashSet<>();

    /** Nodes whose startup taint has just stayed too long. */
    public final List<GpuNode> stuck = new ArrayList<>();

    /** Pods that have come to hold a failed GPU, as namespace/name. */
    public final Set<String> failedPods = new HashSet<>();

    public final Set<String> pools = new HashSet<>();
    public final Set<String> profiles = new HashSet<>();
    public final Set<String> rules = new HashSet<>();
    public boolean fleet;
}
