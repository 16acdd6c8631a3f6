package io.gpuinventory.view;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.RdmaFabric;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The limits on what an inventory may bring in. Whoever holds one node can write its inventory. */
final class InventoryLimits {
    static final String INVALID = "InventoryInvalid";

    private static final int MAX_GPUS = 256;
    private static final int MAX_FINDINGS = 2048;
    private static final int MAX_GROUPS = 8;
    private static final int MAX_HOLDERS = 128;
    private static final int MAX_MESSAGE = 400;
    private static final int MAX_WORD = 64;
    private static final Pattern REASON = Pattern.compile("[A-Za-z][A-Za-z0-9]{0,62}");
    private static final Pattern ROOTS_GROUP = Pattern.compile("supplementalGroups: \\[(?:[^\\]]*[, ])?0\\b|-aG 0\\b");

    private InventoryLimits() {}

    /** Judging a GPU looks at every finding, so the lists are measured first. */
    static boolean withinLimits(InventoryStatus status) {
        return status.gpus().size() <= MAX_GPUS
                && status.findings().size() <= MAX_FINDINGS
                && status.advertised().size() <= MAX_GPUS
                && status.findings().stream()
                                .mapToLong(finding -> finding.gpuIds().size())
                                .sum()
                        <= 2 * MAX_FINDINGS;
    }

    static String reason(Finding finding) {
        return REASON.matcher(finding.reason()).matches() ? finding.reason().intern() : INVALID;
    }

    static String message(String text) {
        return line(text, MAX_MESSAGE);
    }

    /** For any node. Empty where it has none, or one that would hand out root's group. */
    static String remedy(Finding finding, String node) {
        String remedy = finding.remedy() == null || finding.remedy().length() > 4 * MAX_MESSAGE
                ? ""
                : message(finding.remedyForAnyNode(node));
        return ROOTS_GROUP.matcher(remedy).find() ? "" : remedy.intern();
    }

    static @Nullable String word(@Nullable String text) {
        return text == null ? null : line(text, MAX_WORD);
    }

    static RdmaFabric fabric(RdmaFabric fabric) {
        return new RdmaFabric(word(fabric.kind()), fabric.gbps(), fabric.ports(), fabric.activePorts());
    }

    static List<String> podUids(List<String> uids) {
        return uids.isEmpty()
                ? List.of()
                : uids.stream()
                        .limit(MAX_HOLDERS)
                        .map(uid -> line(uid, MAX_WORD))
                        .toList();
    }

    /** No host has many, and root's group opens far more than a GPU. */
    static List<Long> groups(List<Long> gids) {
        return gids.size() > MAX_GROUPS
                ? List.of()
                : gids.stream()
                        .filter(gid -> gid > 0 && gid <= Integer.MAX_VALUE)
                        .distinct()
                        .sorted()
                        .toList();
    }

    private static String line(String text, int max) {
        return PlainText.line(text.substring(0, Math.min(text.length(), 4 * max)), max);
    }
}
