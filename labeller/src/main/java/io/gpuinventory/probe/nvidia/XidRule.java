package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a site wants of one Xid, whatever our table says. */
public enum XidRule {
    FAULT,
    WARN,
    IGNORE;

    private static final Pattern ENTRY = Pattern.compile("([0-9]{1,4})=(fault|warn|ignore)", Pattern.CASE_INSENSITIVE);

    /**
     * Reads {@code CODE=fault|warn|ignore}, with commas or spaces between several.
     *
     * @throws IllegalArgumentException with words for the user
     */
    public static SortedMap<Integer, XidRule> parse(String text) {
        var rules = new TreeMap<Integer, XidRule>();
        for (String entry : PlainText.entries(text.replaceAll("\\s+", " ").replaceAll(" ?= ?", "="))) {
            Matcher parts = ENTRY.matcher(entry);
            if (!parts.matches()) {
                throw new IllegalArgumentException("'" + PlainText.line(entry, 60)
                        + "' is not CODE=fault, CODE=warn or CODE=ignore, such as 109=fault");
            }
            XidRule rule = valueOf(parts.group(2).toUpperCase(Locale.ROOT));
            XidRule other = rules.put(Integer.valueOf(parts.group(1)), rule);
            if (other != null && other != rule) {
                throw new IllegalArgumentException(
                        "Xid " + parts.group(1) + " is given two rules: " + other.word() + " and " + rule.word());
            }
        }
        return rules;
    }

    /** What {@link #parse} reads back. */
    public static String format(Map<Integer, XidRule> rules) {
        return new TreeMap<>(rules)
                .entrySet().stream()
                        .map(rule -> rule.getKey() + "=" + rule.getValue().word())
                        .collect(joining(","));
    }

    /** Where the table agrees with the rule, its more exact reason stays. A line that tells of a recovery accuses no GPU. */
    LogLine appliedTo(LogLine line, String message) {
        if (this == IGNORE) {
            return new LogLine(line.vendor(), line.address(), LogLine.Effect.NONE, null, line.xid(), line.excerpt());
        }
        if (line.effect() == LogLine.Effect.MENDS || (line.symptom() != null && line.fault() == (this == FAULT))) {
            return line;
        }
        Symptom symptom = this == FAULT
                ? new Symptom(Reason.RESET_REQUIRED, message + " The flag --xid makes this a fault.")
                        .withRemedy(
                                "Drain and reboot the node. If the GPU is healthy: kubectl annotate --overwrite node <node> "
                                        + LabelKeys.CLEAR_FAULTS_ANNOTATION + "=$(date +%s)")
                        .from(Source.XID_RULE)
                : new Symptom(Reason.HARDWARE_ERRORS, message);
        return new LogLine(line.vendor(), line.address(), LogLine.Effect.BEGINS, symptom, line.xid(), line.excerpt());
    }

    private String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
