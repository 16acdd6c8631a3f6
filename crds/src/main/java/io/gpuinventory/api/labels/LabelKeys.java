package io.gpuinventory.api.labels;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Vendor;
import java.util.Map;
import java.util.stream.Collectors;

/** The keys that more than one part of the product reads. {@link InventoryLabels} has the whole table. */
public final class LabelKeys {
    public static final String PREFIX = Api.GROUP + "/";
    public static final String PROFILE_PREFIX = "profile." + PREFIX;

    public static final String USABLE = PREFIX + "usable";
    public static final String STATE = PREFIX + "state";
    public static final String HEALTHY = PREFIX + "healthy";
    public static final String VENDOR = PREFIX + "vendor";
    public static final String PRODUCT = PREFIX + "product";
    public static final String MODEL = PREFIX + "model";
    public static final String ARCH = PREFIX + "arch";
    public static final String MEMORY_MIB = PREFIX + "memory-mib";
    public static final String MEMORY_TIER = PREFIX + "memory-tier";
    public static final String PARTITIONING = PREFIX + "partitioning";
    public static final String INTERCONNECT = PREFIX + "interconnect";
    public static final String OVERSUBSCRIBED = PREFIX + "oversubscribed";

    public static final String RDMA = PREFIX + "rdma";
    public static final String RDMA_PORTS = RDMA + ".ports";
    public static final String RDMA_GBPS = RDMA + ".gbps";

    public static final String IGNORE_RDMA_PORTS_ANNOTATION = PREFIX + "ignore-rdma-ports";
    public static final String IGNORE_GPUS_ANNOTATION = PREFIX + "ignore-gpus";
    public static final String ALLOW_ARCH_ANNOTATION = PREFIX + "allow-arch";
    public static final String EXPECTED_GPUS_ANNOTATION = PREFIX + "expected-gpus";
    public static final String CLEAR_FAULTS_ANNOTATION = PREFIX + "clear-faults";
    public static final String ACCEPT_WARNINGS_ANNOTATION = PREFIX + "accept-warnings";

    /** On a pod or a namespace, with the value "skip": admission leaves it alone. */
    public static final String ADMISSION = PREFIX + "admission";

    public static final String UNUSABLE_TAINT = PREFIX + "unusable";
    public static final String DEGRADED_TAINT = PREFIX + "degraded";

    private LabelKeys() {}

    public static boolean ours(String key) {
        return key.startsWith(PREFIX) || key.startsWith(PROFILE_PREFIX);
    }

    public static String ready(Vendor vendor) {
        return PREFIX + vendor.runtime() + ".ready";
    }

    public static String arch(Vendor vendor) {
        return PREFIX + vendor.id() + ".arch";
    }

    /** The labels or annotations whose keys start with the prefix. */
    public static Map<String, String> under(String prefix, Map<String, String> all) {
        return all.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
