package io.gpuinventory.reconcile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.terminal.CommandFailure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class RepairOptionsTest {
    @Test
    void valuesAsPeopleTypeThemGiveTheSamePolicy() {
        assertThat(policy(
                        "--repair= ON ",
                        "--repair-max-out= 25 %",
                        "--repair-settle=0",
                        "--repair-condition=Fit = false",
                        "--repair-reboot=None"))
                .isEqualTo(policy(
                        "--repair=on", "--repair-max-out=25%", "--repair-settle=0s", "--repair-condition=Fit=False"));
        assertThat(policy()).isEqualTo(RepairPolicy.OFF);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--repair=yes please",
                "--repair-at-once=0",
                "--repair-max-out=101%",
                "--repair-max-out=-1",
                "--repair-max-out=0.5",
                "--repair-condition=Fit",
                "--repair-condition=Ready=False",
                "--repair-condition=GpuFault=True",
                "--repair-reboot=kured",
                "--repair-reboot=ipmi",
                "--repair-check-amd={}",
                "--repair-check-nvidia=spec:"
            })
    void aWrongValueIsRefusedByItsFlagsName(String flag) {
        assertThatThrownBy(() -> policy(flag))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining(flag.split("=")[0]);
    }

    private static RepairPolicy policy(String... flags) {
        return CommandLine.populateCommand(new RepairOptions(), flags).policy();
    }
}
