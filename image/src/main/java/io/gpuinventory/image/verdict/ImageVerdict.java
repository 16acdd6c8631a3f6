package io.gpuinventory.image.verdict;

/** What an image has for one GPU. It never says that the image will run. */
public enum ImageVerdict {
    HAS_CODE("HasCode"),
    JIT("Jit"),
    PARTIAL("Partial"),
    CANNOT_RUN("CannotRun"),
    UNKNOWN("Unknown"),
    NO_GPU_CODE("NoGpuCode");

    private final String id;

    ImageVerdict(String id) {
        this.id = id;
    }

    public String id() {
        return id;
    }

    public boolean hasCode() {
        return compareTo(CANNOT_RUN) < 0;
    }
}
