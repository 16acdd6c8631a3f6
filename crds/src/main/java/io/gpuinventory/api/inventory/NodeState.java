package io.gpuinventory.api.inventory;

/** A node's GPUs in one word. */
public enum NodeState {
    READY("Ready"),
    DEGRADED("Degraded"),
    UNKNOWN("Unknown"),
    UNUSABLE("Unusable"),
    RESERVED("Reserved"),
    NO_GPU("NoGpu");

    private final String id;

    NodeState(String id) {
        this.id = id;
    }

    public static NodeState of(InventoryStatus status) {
        if (status.gpus().isEmpty()) {
            if (status.findings().stream().anyMatch(finding -> finding.hasReason(Reason.GPU_LOST))) {
                return UNUSABLE;
            }
            boolean couldNotLook = status.findings().stream().anyMatch(Finding::troubling);
            return couldNotLook ? UNKNOWN : NO_GPU;
        }
        Candidates candidates = Candidates.of(status);
        return switch (candidates.verdict()) {
            case TRUE -> candidates.usableCount() == candidates.all().size() ? READY : DEGRADED;
            case UNKNOWN -> UNKNOWN;
            case FALSE -> candidates.isEmpty() ? RESERVED : UNUSABLE;
        };
    }

    public String id() {
        return id;
    }

    public Verdict verdict() {
        return switch (this) {
            case READY, DEGRADED -> Verdict.TRUE;
            case UNKNOWN -> Verdict.UNKNOWN;
            case UNUSABLE, RESERVED, NO_GPU -> Verdict.FALSE;
        };
    }
}
