package io.gpuinventory.publish;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.PeerLabel;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which of one vendor's keys are ours to write: none, while another labeller is writing or removing them. */
final class PeerClaim {
    private static final Logger LOG = LoggerFactory.getLogger(PeerClaim.class);
    private static final int REMOVALS_IN_A_FIGHT = 3;
    private static final Duration FIGHT = Duration.ofHours(1);
    /** A person, or an autoscaler's template. Their keys stay theirs, but they are no rival for the rest. */
    private static final Pattern NO_LABELLER = Pattern.compile("kubectl.*|kubelet|k3s|karpenter");
    /** The API server merges the oldest of more than ten writers under this name. */
    private static final String FORGOTTEN_WRITER = "ancient-changes";

    /** Our labels as they are, and as they should be. */
    record Share(PeerClaim claim, Map<String, String> current, Map<String, String> wanted) {}

    private final Vendor vendor;
    private final Ticker ticker;
    private final Deque<Deadline> removals = new ArrayDeque<>();
    private Set<String> written = Set.of();
    private @Nullable String warning;

    PeerClaim(Vendor vendor, Ticker ticker) {
        this.ticker = ticker;
        this.vendor = vendor;
    }

    Optional<Share> share(OwnNode node, Map<String, String> labels) {
        Map<Boolean, List<PeerLabel>> byOurs = node.peerLabels().stream()
                .filter(label -> label.vendor() == vendor)
                .collect(Collectors.partitioningBy(label ->
                        label.ours() || (label.writer().equals(FORGOTTEN_WRITER) && labels.containsKey(label.key()))));
        Map<String, String> current =
                byOurs.getOrDefault(true, List.of()).stream().collect(toMap(PeerLabel::key, PeerLabel::value));
        List<PeerLabel> theirs = byOurs.getOrDefault(false, List.of());
        var wanted = new HashMap<>(labels);
        theirs.forEach(label -> wanted.remove(label.key()));

        removals.removeIf(Deadline::passed);

        Optional<String> rival = theirs.stream()
                .filter(label -> !NO_LABELLER.matcher(label.writer()).matches())
                .findFirst()
                .map(label -> "'" + PlainText.line(label.writer(), 60) + "' wrote " + label.key()
                        + ". Stop that labeller and remove its labels")
                .or(() -> Optional.of("something keeps removing them. Stop it")
                        .filter(why -> removals.size() >= REMOVALS_IN_A_FIGHT));
        rival.filter(why -> !why.equals(warning))
                .ifPresent(why -> LOG.warn(
                        "standing back from the {} labels: {}, or drop {} from --compat",
                        vendor.id(),
                        why,
                        vendor.id()));
        warning = rival.orElse(null);
        return rival.isPresent() ? Optional.empty() : Optional.of(new Share(this, current, wanted));
    }

    /** Removals are counted by our repairs, since a watch may skip the moment in which a label was there. */
    void wrote(Share share) {
        if (written.stream()
                .anyMatch(key ->
                        share.wanted().containsKey(key) && !share.current().containsKey(key))) {
            removals.add(ticker.in(FIGHT));
        }
        written = Set.copyOf(share.wanted().keySet());
    }
}
