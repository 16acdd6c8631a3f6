package io.gpuinventory.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class StartupGraceTest {
    private static final InventoryStatus USABLE =
            Probed.of(Probed.sketch("mi210", 1)).status();
    private static final InventoryStatus UNUSABLE =
            Probed.of(Probed.sketch("mi210", 1).without("/dev/kfd")).status();
    private static final Instant END = Instant.EPOCH.plus(Duration.ofMinutes(15));

    private Duration elapsed = Duration.ZERO;
    private final StartupGrace grace = new StartupGrace(() -> elapsed);

    @Test
    void aWallClockThatIsBehindDoesNotLengthenIt() {
        Instant behind = Instant.EPOCH.minus(Duration.ofHours(1));
        assertThat(grace.end(node("true"), null, UNUSABLE, behind)).isPresent();

        elapsed = Duration.ofMinutes(15);

        assertThat(grace.end(node("true"), null, UNUSABLE, behind.plus(elapsed)))
                .isEmpty();
    }

    @Test
    void itLastsFifteenMinutesAtMost() {
        InventoryStatus waiting = UNUSABLE.withGraceUntil(END.toString());

        assertThat(grace.end(node("true"), null, UNUSABLE, Instant.EPOCH)).contains(END);
        assertThat(grace.end(node("true"), waiting, UNUSABLE, END.minusSeconds(1)))
                .contains(END);
        assertThat(grace.end(node("true"), waiting, UNUSABLE, END)).isEmpty();
    }

    @Test
    void itIsOnlyForANodeThatCameUsableAndHasNeverBeen() {
        assertThat(grace.end(node("false"), null, UNUSABLE, Instant.EPOCH)).isEmpty();
        assertThat(grace.end(node("true"), null, USABLE, Instant.EPOCH)).isEmpty();
        assertThat(grace.end(node("true"), USABLE, UNUSABLE, Instant.EPOCH)).isEmpty();
    }

    private static OwnNode node(String usable) {
        return OwnNode.of(new NodeBuilder()
                .withNewMetadata()
                .withName("a")
                .withUid("uid")
                .withCreationTimestamp(Instant.EPOCH.toString())
                .addToLabels(LabelKeys.USABLE, usable)
                .endMetadata()
                .build());
    }
}
