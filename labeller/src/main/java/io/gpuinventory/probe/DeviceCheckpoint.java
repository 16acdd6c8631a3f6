package io.gpuinventory.probe;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.UnreadableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The kubelet's record of the devices that device plugins gave to pods. It is no supported interface, so whatever is
 * odd in it is passed over. It has pod UIDs, which the kubelet's own API lacks and which give no name away.
 */
public final class DeviceCheckpoint {
    public static final String KUBELET_DIR = "/var/lib/kubelet";

    private static final Logger LOG = LoggerFactory.getLogger(DeviceCheckpoint.class);
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    /** A static pod's has no hyphens. */
    private static final Pattern POD_UID = Pattern.compile("[0-9a-f-]{32,36}");

    /** @param device the plugin's id without a replica's number; for an AMD partition, the name of its render node */
    public record Allocation(String podUid, String resource, String device) {}

    private final Watchdog watchdog = new Watchdog("checkpoint", Duration.ofSeconds(2));
    private final Supplier<HostFiles> files;
    private final String path;
    private String lastFailure = "";

    public DeviceCheckpoint(Machine machine, String kubeletDir) {
        files = watchdog.watching(machine.files());
        path = kubeletDir + "/device-plugins/kubelet_internal_checkpoint";
    }

    /** None where the file cannot be read. */
    public List<Allocation> read() {
        return watchdog.call(this::allocations, this::unread);
    }

    private List<Allocation> allocations() {
        HostFiles host = files.get();
        try {
            Optional<String> text = host.text(path, MAX_BYTES);
            if (text.isEmpty()) {
                return unread(path + " does not exist; if the kubelet keeps its files elsewhere, set --kubelet-dir");
            }
            List<Allocation> allocations = new ArrayList<>();
            for (JsonNode entry :
                    new ObjectMapper().readTree(text.get()).path("Data").path("PodDeviceEntries")) {
                String uid = entry.path("PodUID").asText();
                if (POD_UID.matcher(uid).matches()) {
                    // The ids are listed by NUMA node, and were one list before Kubernetes 1.20.
                    entry.path("DeviceIDs")
                            .valueStream()
                            .flatMap(ids -> ids.isArray() ? ids.valueStream() : Stream.of(ids))
                            .filter(JsonNode::isTextual)
                            .forEach(id -> allocations.add(new Allocation(
                                    uid, entry.path("ResourceName").asText(), device(id.asText(), host))));
                }
            }
            return allocations;
        } catch (UnreadableException e) {
            return unread(e.detail());
        } catch (JsonProcessingException e) {
            return unread(path + " is not JSON");
        }
    }

    private static String device(String id, HostFiles host) {
        return id.matches("amdgpu_xcp_[0-9]{1,4}")
                ? new Attributes(host)
                        .names("/sys/devices/platform/" + id + "/drm", "renderD").stream()
                                .findFirst()
                                .orElse(id)
                : id.replaceFirst("::[0-9]+$", "");
    }

    private synchronized List<Allocation> unread(String why) {
        if (!why.equals(lastFailure)) {
            LOG.info("cannot tell which pods hold the failed GPU: {}", why);
        }
        lastFailure = why;
        return List.of();
    }
}
