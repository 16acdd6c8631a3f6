package io.gpuinventory.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.PeerLabel;
import io.gpuinventory.time.Ticker;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PeerClaimTest {
    private static final String VRAM = "amd.com/gpu.vram";
    private static final Map<String, String> WANTED = Map.of(VRAM, "64G");

    @Test
    void aLabelWhoseWriterTheApiServerHasForgottenIsOursIfWeWouldWriteIt() {
        assertThat(share(VRAM, "ancient-changes").orElseThrow())
                .extracting(PeerClaim.Share::current, PeerClaim.Share::wanted)
                .containsExactly(Map.of(VRAM, "old"), WANTED);
        assertThat(share("amd.com/gpu.family", "ancient-changes")).isEmpty();
    }

    @Test
    void aPersonKeepsTheirKeyAndAnotherLabellerKeepsThemAll() {
        assertThat(share(VRAM, "kubectl-label").orElseThrow().wanted()).isEmpty();
        assertThat(share(VRAM, "amd-labeller")).isEmpty();
    }

    private static Optional<PeerClaim.Share> share(String key, String writer) {
        var node = new OwnNode(
                "a",
                "uid",
                Instant.EPOCH,
                Map.of(),
                List.of(new PeerLabel(Vendor.AMD, key, "old", writer)),
                true,
                Map.of(),
                List.of(),
                false);
        return new PeerClaim(Vendor.AMD, Ticker.SYSTEM).share(node, WANTED);
    }
}
