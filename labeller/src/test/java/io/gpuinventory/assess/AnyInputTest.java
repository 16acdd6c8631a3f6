package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.Machine;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.Mangler;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Seeded property tests. That a real API server accepts these inventories is tested in e2e. */
class AnyInputTest {
    @Test
    void anyBytesGiveValidLabelsAndPlainText() throws IOException {
        var json = new ObjectMapper();
        var random = new Random(3);
        Probed intact = Probed.of(Mangler.intact());
        for (int run = 0; run < 600; run++) {
            Sketch sketch = Mangler.mangled(random);
            Probed probed = run % 2 == 0 ? Probed.of(sketch) : intact.then(sketch);
            String stored = json.writeValueAsString(probed.status());

            assertThat(probed.labels()).as("run %d", run).containsKey("usable").allSatisfy((key, value) -> {
                assertThat(key).matches("[a-z0-9][a-z0-9._-]{0,61}[a-z0-9]");
                assertThat(value).matches("[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?");
            });
            assertThat(stored).as("run %d", run).doesNotContainPattern("(?<!\\\\)\\\\(u00[01]|[nrtbf])");
            assertThat(json.readValue(stored, InventoryStatus.class))
                    .as("run %d reads back, or it would be written for ever", run)
                    .isEqualTo(probed.status());
            assertThat(probed.gpus())
                    .filteredOn(gpu -> gpu.verdict() != Verdict.TRUE)
                    .allMatch(gpu -> probed.status().cause(gpu).isPresent());
        }
    }

    @Test
    void theOrderOfEnumerationNeverChangesTheResult() {
        var random = new Random(4);
        Machine machine = Mangler.intact()
                .reply("nvmlDeviceGetRemappedRows/1", 0, "0 0 0 1")
                .machine();
        InventoryStatus expected = Probed.of(machine, Probed.LENIENT).status();
        for (int run = 0; run < 50; run++) {
            List<Integer> nvml = shuffled(List.of(0, 1, 2), random);
            List<Integer> cuda = shuffled(List.of(0, 1, 2), random);
            List<Integer> kfd = shuffled(List.of(1, 2, 3, 4, 5), random);
            Sketch sketch = Mangler.intact().withoutReplies(".*").without("/sys/class/kfd");
            machine.nvidiaDriver()
                    .ask(null)
                    .calls()
                    .forEach((call, reply) -> sketch.reply(
                            renumber(call, "^\\w+/", index -> (call.startsWith("nvml") ? nvml : cuda).get(index)),
                            reply.code(),
                            reply.value()));
            ((FileTable) machine.files().get())
                    .texts()
                    .forEach((path, text) ->
                            sketch.file(renumber(path, ".*/nodes/", index -> kfd.get(index - 1) * 7), text));
            Facts facts = Probes.of(sketch.machine(), null).all();

            assertThat(Probed.of(facts.withVendors(shuffled(facts.vendors(), random)))
                            .status())
                    .isEqualTo(expected);
        }
    }

    private static String renumber(String key, String before, IntFunction<Integer> number) {
        return Pattern.compile("(" + before + ")([0-9]+)")
                .matcher(key)
                .replaceFirst(found -> found.group(1) + number.apply(Integer.parseInt(found.group(2))));
    }

    private static <T> List<T> shuffled(List<T> list, Random random) {
        var copy = new ArrayList<>(list);
        Collections.shuffle(copy, random);
        return copy;
    }
}
