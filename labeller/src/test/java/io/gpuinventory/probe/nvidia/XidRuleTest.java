package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XidRuleTest {
    private final Sketch sketch = Probed.identified("h100", 1)
            .reply("nvmlDeviceGetFieldValues/0/230", 0, 0)
            .file("/proc/uptime", "60.00 1.00");

    @ParameterizedTest
    @CsvSource({
        "13=fault,ResetRequired Error",
        "109=fault,ResetRequired Error",
        "999=fault,ResetRequired Error",
        "13=warn,HardwareErrors Warning",
        "79=warn,HardwareErrors Warning",
        "74=warn,LinkDegraded Warning",
        "79=ignore,",
        "94=ignore,"
    })
    void aSitesRuleWinsOverTheTableAndOverADriverThatSeesNoFault(String rule, String finding) {
        Kmsg.logging(sketch, Kmsg.XID + rule.split("=")[0] + ", pid=1");

        Probed.of(Probes.of(sketch.machine(), null, Timing.DEFAULT, KernelLog.DEVICE, XidRule.parse(rule))
                        .all())
                .hasFindings(Stream.ofNullable(finding).toArray(String[]::new));
    }

    @Test
    void aNewRuleLeavesOldLinesAlone() {
        Kmsg.logging(sketch, Kmsg.XID + "13, pid=1").file("/proc/uptime", "1728000.00 1.00");

        Probed.of(Probes.of(sketch.machine(), null, Timing.DEFAULT, KernelLog.DEVICE, XidRule.parse("13=fault"))
                        .all())
                .hasFindings();
    }

    @Test
    void rulesAreReadAsPeopleTypeThem() {
        var random = new Random(21);
        for (int run = 0; run < 200; run++) {
            Map<Integer, XidRule> rules = random.ints(random.nextInt(5), 0, 200)
                    .distinct()
                    .boxed()
                    .collect(toMap(code -> code, code -> XidRule.values()[random.nextInt(3)]));
            String typed = XidRule.format(rules)
                    .replace("=", List.of("=", " = ", "\t=").get(random.nextInt(3)))
                    .replace(",", List.of(", ", "\r\n", ";", ",,").get(random.nextInt(4)));

            assertThat(XidRule.parse(random.nextBoolean() ? typed.toUpperCase(Locale.ROOT) : " " + typed + ","))
                    .isEqualTo(rules);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "109,is not CODE=",
        "109=fatal,is not CODE=",
        "-1=warn,is not CODE=",
        "99999=warn,is not CODE=",
        "13=warn 13=fault,two rules"
    })
    void whatCannotBeReadIsRefused(String text, String message) {
        assertThatThrownBy(() -> XidRule.parse(text)).hasMessageContaining(message);
    }
}
