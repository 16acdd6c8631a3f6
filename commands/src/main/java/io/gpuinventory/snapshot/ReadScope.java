package io.gpuinventory.snapshot;

import java.util.List;
import java.util.Set;

/** What a command may be forbidden to read, and what its answer then lacks. */
public enum ReadScope {
    NODES("Nodes", "taints, cordons and other people's labels"),
    PODS("other namespaces' pods", "who holds what"),
    DEVICES("ResourceSlices and DeviceClasses", "each device under DRA"),
    CLAIMS("other namespaces' ResourceClaims", "who holds what under DRA"),
    RULES("DeviceTaintRules", "which devices are tainted"),
    POOLS("GpuPools", "the pools"),
    PROFILES("GpuProfiles", "the profiles"),
    REPAIRS("GpuRepairs", "the repairs"),
    IMAGES("GpuImages", "what each image has code for"),
    FLEET("the GpuFleet", "which nodes are not reporting, or are unlike their peers");

    private final String objects;
    private final String shows;

    ReadScope(String objects, String shows) {
        this.objects = objects;
        this.shows = shows;
    }

    public static List<String> describe(Set<ReadScope> unseen) {
        return unseen.stream()
                .sorted()
                .map(scope -> scope.objects + " (" + scope.shows + ")")
                .toList();
    }
}
