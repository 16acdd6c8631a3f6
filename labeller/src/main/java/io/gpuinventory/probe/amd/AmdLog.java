package io.gpuinventory.probe.amd;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.RebootFault;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.probe.log.LogGrammar;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** amdgpu's lines in the kernel log: its resets, and the errors that lead to them. */
public final class AmdLog implements LogGrammar {
    private static final String DEVICE = "\\p{XDigit}{4,8}:\\p{XDigit}{2}:[01]\\p{XDigit}\\.[0-7]";

    /** What follows the device's name depends on the kernel, and older lines have no device. RAS lines have an event's number. */
    private static final Pattern PREFIX = Pattern.compile(
            "(?:amdgpu (" + DEVICE
                    + "): (?:amdgpu: |\\[drm] (?:\\*ERROR\\* )?)?|amdgpu: |\\[drm:amdgpu_[\\w.]+ \\[amdgpu]] \\*ERROR\\* )(?:\\{[0-9]+} ?)?");

    /** DRM logs this once the driver has started a card, at a boot or a reload. Before Linux 6.11 it has a date. */
    private static final Pattern STARTED = Pattern.compile("(?:amdgpu " + DEVICE
            + ": )?\\[drm] Initialized amdgpu [0-9.]{1,16} (?:[0-9]{1,8} )?for (" + DEVICE + ") on minor");

    private static final String BAD_PAGES = "RAS records:[0-9]+ exceed threshold:[0-9]+";
    private static final String REPLACE =
            "Have the card replaced. To see the details: sudo dmesg | grep -iE 'RAS records|bad pages'";

    private record Rule(Pattern text, LogLine.Effect effect, Symptom symptom) {
        Rule(String text, Symptom symptom) {
            this(Pattern.compile(text), LogLine.Effect.BEGINS, symptom);
        }
    }

    /** The first that fits decides. "GPU reset succeeded, trying to resume" is not here: the resume can still fail. */
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "GPU reset(?:\\([0-9]+\\) failed| end with ret = -[0-9]+)|GPU Recovery Failed: -[0-9]+",
                    RebootFault.of("The kernel log says that a reset of the GPU failed.")),
            new Rule(
                    "amdgpu_device_ip_resume failed",
                    RebootFault.of("The kernel log says that the GPU failed to wake.")),
            new Rule(
                    "device lost from bus!",
                    new Symptom(Reason.GPU_LOST, "The kernel log says that the GPU was lost from the bus.")),
            new Rule(
                    "(?:" + BAD_PAGES
                            + ", )?(?:GPU will not be initialized|maybe retire this GPU)|User defined threshold is set, runtime service will be halt",
                    new Symptom(
                                    Reason.MEMORY_FAULT,
                                    "The GPU has so many bad pages of memory that amdgpu will not start it.")
                            .withRemedy(REPLACE)),
            new Rule(
                    BAD_PAGES + "|Saved bad pages [0-9]+ reaches threshold value",
                    warning("The GPU has more bad pages of memory than amdgpu's threshold allows.")
                            .withRemedy(REPLACE)
                            .from(Source.BAD_PAGE_LIMIT)),
            // Older kernels misspell it.
            new Rule(
                    Pattern.compile("GPU reset\\([0-9]+\\) succe(?:eded|ssed)!"),
                    LogLine.Effect.MENDS,
                    warning("amdgpu has reset the GPU.")),
            new Rule(
                    Pattern.compile("GPU reset begin!"),
                    LogLine.Effect.RESETS,
                    warning("amdgpu began a reset of the GPU.")),
            new Rule("ring [\\w.]{1,32} timeout", warning("Work on one of the GPU's rings timed out.")),
            new Rule(
                    "(?:socket: [0-9]+,? (?:die: [0-9]+,? )?)?(?:[1-9][0-9]* (?:new )?)?[Uu]ncorrectable hardware error(?!s detected in total)",
                    warning("amdgpu logged an uncorrectable hardware error.")));

    @Override
    public Optional<LogLine> read(String text) {
        Matcher started = STARTED.matcher(text);
        if (started.lookingAt()) {
            return Optional.of(new LogLine(
                    Vendor.AMD, address(started.group(1)), LogLine.Effect.MENDS, null, null, started.group()));
        }
        Matcher prefix = PREFIX.matcher(text);
        if (!prefix.lookingAt()) {
            return Optional.empty();
        }
        for (Rule rule : RULES) {
            Matcher rest = rule.text().matcher(text).region(prefix.end(), text.length());
            if (rest.lookingAt()) {
                return Optional.of(new LogLine(
                        Vendor.AMD,
                        address(prefix.group(1)),
                        rule.effect(),
                        rule.symptom(),
                        null,
                        text.substring(0, rest.end())));
            }
        }
        return Optional.empty();
    }

    private static Symptom warning(String message) {
        return new Symptom(Reason.HARDWARE_ERRORS, message);
    }

    private static @Nullable PciAddress address(@Nullable String device) {
        return Optional.ofNullable(device)
                .flatMap(PciAddress::parse)
                .map(PciAddress::firstFunction)
                .orElse(null);
    }
}
