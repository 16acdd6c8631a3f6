package io.gpuinventory.view;

import io.gpuinventory.api.inventory.NodeState;
import java.util.List;

/** What a node is, as far as a profile cares. It changes seldom, and a fleet has few. */
public record NodeShape(NodeState state, List<VendorView> vendors) {}
