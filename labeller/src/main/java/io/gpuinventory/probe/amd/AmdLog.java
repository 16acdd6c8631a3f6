package io.gpuinventory.probe.amd;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.probe.log.LogGrammar;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** amdgpu's lines in the kernel log: its resets, and the errors that lead to them. */
public final class AmdLog implements LogGrammar {
    /** The driver's own name after the device's is optional, and older lines have no device. RAS lines have an event's number. */
    private static final Pattern PREFIX = Pattern.compile(
            "(?:amdgpu (\\p{XDigit}{4,8}:\\p{XDigit}{2}:[01]\\p{XDigit}\\.[0-7]): (?:amdgpu: )?|amdgpu: |\\[drm:amdgpu_\\w+ \\[amdgpu]] \\*ERROR\\* )(?:\\{[0-9]+} ?)?");

    private record Rule(Pattern text, LogLine.Effect effect, Symptom symptom) {
        Rule(String text, Symptom symptom) {
            this(Pattern.compile(text), LogLine.Effect.BEGINS, symptom);
        }
    }

    /** "GPU reset succeeded, trying to resume" is not here: the resume can still fail. */
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "GPU reset(?:\\([0-9]+\\) failed| end with ret = -[0-9]+)",
                    new Symptom(Reason.RESET_REQUIRED, "The kernel log says that a reset of the GPU failed.")
                            .withRemedy(
                                    "Reboot the node, and power-cycle it if that is not enough. First: kubectl drain <node> --ignore-daemonsets --delete-emptydir-data")),
            new Rule(
                    "device lost from bus!",
                    new Symptom(Reason.GPU_LOST, "The kernel log says that the GPU was lost from the bus.")),
            new Rule(
                    "(?:RAS records:[0-9]+ exceed threshold:[0-9]+, )?GPU will not be initialized",
                    new Symptom(
                                    Reason.MEMORY_FAULT,
                                    "The GPU has so many bad pages of memory that amdgpu will not start it.")
                            .withRemedy("Have the card replaced. The evidence: sudo dmesg | grep -i 'RAS records'")),
            new Rule(
                    Pattern.compile("GPU reset\\([0-9]+\\) succeeded!"),
                    LogLine.Effect.MENDS,
                    warning("amdgpu has reset the GPU.")),
            new Rule("GPU reset begin!", warning("amdgpu began a reset of the GPU.")),
            new Rule("ring [\\w.]{1,32} timeout", warning("Work on one of the GPU's rings timed out.")),
            new Rule(
                    "(?:socket: [0-9]+, die: [0-9]+, )?(?:[1-9][0-9]* (?:new )?)?uncorrectable hardware error(?!s detected in total)",
                    warning("amdgpu logged an uncorrectable hardware error.")));

    @Override
    public Optional<LogLine> read(String text) {
        Matcher prefix = PREFIX.matcher(text);
        if (!prefix.lookingAt()) {
            return Optional.empty();
        }
        PciAddress address = Optional.ofNullable(prefix.group(1))
                .flatMap(PciAddress::parse)
                .map(PciAddress::firstFunction)
                .orElse(null);
        for (Rule rule : RULES) {
            Matcher rest = rule.text().matcher(text).region(prefix.end(), text.length());
            if (rest.lookingAt()) {
                return Optional.of(new LogLine(
                        Vendor.AMD, address, rule.effect(), rule.symptom(), null, text.substring(0, rest.end())));
            }
        }
        return Optional.empty();
    }

    private static Symptom warning(String message) {
        return new Symptom(Reason.HARDWARE_ERRORS, message);
    }
}
