package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.probe.pci.PciGpu;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Says which of NVIDIA's drivers a card needs, since loading the one that is there often cannot help. */
final class DriverChoice {
    /** Generations by device id, as in NVIDIA's list of supported GPUs. The ids of the older ones interleave. */
    private static final Pattern KEPLER = Pattern.compile("0f[c-f].|10[0-3].|11[89a-f].|12[89ab].");

    private static final int FIRST_MAXWELL = 0x1340;
    private static final int FIRST_TURING = 0x1e00;
    private static final int FIRST_BLACKWELL = 0x2900;
    private static final Set<String> GRACE_HOPPER = Set.of("2342", "2348");
    private static final int LAST_BRANCH_BEFORE_TURING = 580;
    private static final int FIRST_BRANCH_FOR_BLACKWELL = 570;
    private static final String SEE_WHY = " To see the kernel log: sudo dmesg | grep -iE 'nvrm|<address>'";

    private final PciGpu gpu;
    private final Optional<Boolean> open;
    private final Optional<Integer> branch;
    private final Optional<String> needs;
    private final boolean loadedFits;

    /** @param open whether the loaded module is the open one */
    DriverChoice(PciGpu gpu, Optional<String> moduleVersion, Optional<Boolean> open) {
        this.gpu = gpu;
        this.open = open;
        int id = Integer.parseInt(gpu.deviceId(), 16);
        branch = moduleVersion
                .filter(version -> version.matches("[0-9]{1,4}\\..*"))
                .map(version -> Integer.valueOf(version.split("\\.")[0]));
        if (id < FIRST_MAXWELL) {
            int last = KEPLER.matcher(gpu.deviceId()).matches() ? 470 : 390;
            needs = Optional.of(last == 470 ? "the legacy 470 branch" : "the legacy 390 branch, or an older one");
            loadedFits = branch.orElse(0) <= last;
        } else if (id < FIRST_TURING) {
            needs = Optional.of("the proprietary module, of branch " + LAST_BRANCH_BEFORE_TURING + " at the latest");
            loadedFits = branch.orElse(0) <= LAST_BRANCH_BEFORE_TURING && !open.orElse(false);
        } else if (id >= FIRST_BLACKWELL) {
            needs = Optional.of("the open module (nvidia-open), of branch " + FIRST_BRANCH_FOR_BLACKWELL + " or later");
            loadedFits = branch.orElse(Integer.MAX_VALUE) >= FIRST_BRANCH_FOR_BLACKWELL && open.orElse(true);
        } else {
            needs = Optional.of("the open module (nvidia-open)")
                    .filter(module -> GRACE_HOPPER.contains(gpu.deviceId()));
            loadedFits = needs.isEmpty() || open.orElse(true);
        }
    }

    /** For a card that the module holds and did not start, where no reboot could help. */
    Optional<Symptom> misfit() {
        return Symptom.when(
                        branch.isPresent() && !loadedFits,
                        Reason.DRIVER_NOT_LOADED,
                        "The nvidia module that is loaded cannot drive this GPU, which needs " + needs.orElse("another")
                                + ".")
                .map(symptom -> symptom.withRemedy(remedy()).from(Source.DRIVER_LIST));
    }

    String remedy() {
        if (branch.isEmpty()) {
            return needs.map(driver -> "This card needs " + driver + ". ").orElse("")
                    + Reason.DRIVER_NOT_LOADED.remedy();
        }
        if (!loadedFits) {
            return "This card needs " + needs.orElseThrow() + ", and "
                    + open.map(is -> is ? "the open " : "the proprietary ").orElse("") + branch.get()
                    + " is loaded. A host runs one NVIDIA driver: install one that suits all its cards, or leave this one out: kubectl annotate node <node> gpuinventory.io/ignore-gpus=<address>";
        }
        return gpu.driver() == null
                ? "The nvidia module is loaded and did not take the GPU, which may be newer than it." + SEE_WHY
                : "The nvidia module is loaded, but another driver took the GPU first. Blacklist that one, rebuild the initramfs and reboot."
                        + SEE_WHY;
    }
}
