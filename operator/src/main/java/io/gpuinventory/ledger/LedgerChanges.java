package io.gpuinventory.ledger;

import java.util.HashSet;
import java.util.Set;

/** The objects that may no longer be as wanted. */
public final class LedgerChanges {
    /** Nodes that are to lose a label or to have other taints, which keeps pods off sick GPUs. */
    public final Set<String> urgentNodes = new HashSet<>();

    /** Nodes that are only to gain labels. */
    public final Set<String> nodes = new HashSet<>();

    /** Nodes whose condition differs. */
    public final Set<String> conditions = new HashSet<>();

    /** Every node of which something has changed, whether or not that alters a result. */
    public final Set<String> judgedNodes = new HashSet<>();

    public final Set<String> pools = new HashSet<>();
    public final Set<String> profiles = new HashSet<>();
    public final Set<String> rules = new HashSet<>();
    public boolean fleet;
}
