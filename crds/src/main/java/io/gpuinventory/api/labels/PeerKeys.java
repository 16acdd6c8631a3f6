package io.gpuinventory.api.labels;

import io.gpuinventory.api.inventory.Vendor;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The keys of the vendors' own labellers that --compat writes. The chart's confinement policy has the same patterns. */
public final class PeerKeys {
    public static final Map<Vendor, Pattern> PATTERNS = Map.of(
            Vendor.NVIDIA,
            Pattern.compile(
                    "nvidia[.]com/(cuda[.](driver|runtime)(-version)?[.][a-z]+|mig[.](capable|strategy)|mps[.]capable|gpu[.](machine|family|mode|clique|compute[.][a-z]+)"
                            + "|(gpu|mig-[0-9][a-z0-9.-]+)[.](product|count|memory|replicas|sharing-strategy|multiprocessors|(slices|engines)[.][a-z]+))"),
            Vendor.AMD,
            Pattern.compile(
                    "(beta[.])?amd[.]com/gpu[.](device-id|product-name|vram|simd-count|cu-count|family)([.].+)?"
                            + "|amd[.]com/gpu[.](driver-version|driver-src-version|compute-memory-partition|(compute|memory)-partitioning-supported)"));

    /** We never write it, so it shows GPU Feature Discovery even where all our values agree with its own. */
    private static final String GFD_TIMESTAMP = "nvidia.com/gfd.timestamp";

    private PeerKeys() {}

    public static Optional<Vendor> vendorOf(String key) {
        return key.equals(GFD_TIMESTAMP)
                ? Optional.of(Vendor.NVIDIA)
                : PATTERNS.entrySet().stream()
                        .filter(pattern -> pattern.getValue().matcher(key).matches())
                        .map(Map.Entry::getKey)
                        .findFirst();
    }
}
