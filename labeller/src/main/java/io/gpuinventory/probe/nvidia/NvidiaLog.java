package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.probe.log.LogGrammar;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** NVIDIA's lines in the kernel log: Xids, a switch's SXids, and a GPU that fell off the bus. */
public final class NvidiaLog implements LogGrammar {
    private static final String DEVICE = "(\\p{XDigit}{4,8}:\\p{XDigit}{2}:[01]\\p{XDigit})";
    private static final int RECOVERY_ACTION = 154;

    private static final Pattern XID =
            Pattern.compile("NVRM: Xid \\((?:PCI:)?" + DEVICE + "(?: GPU-C?I:[0-9]+){0,2}\\): ([0-9]{1,4}),");
    private static final Pattern NEW_ACTION = Pattern.compile(
            "GPU recovery action changed from 0x\\p{XDigit}+ \\([^()]*\\) to 0x(\\p{XDigit}{1,8}) \\([^()]*\\)$");
    private static final Pattern LINK_ERROR =
            Pattern.compile(" (Fatal|Nonfatal) +XC[0-9] +i[0-9] +Link +-?[0-9]+ +\\([0-9a-fx ]*\\)$");
    private static final Pattern SXID =
            Pattern.compile("nvidia-nvswitch[0-9]{1,3}: SXid \\(PCI:" + DEVICE + "\\.[0-7]\\): ([0-9]{1,5}), Fatal\\b");

    /** The longer form has two line breaks, whose places vary. */
    private static final Pattern FELL_OFF = Pattern.compile("NVRM: (?:GPU (?:at )?|The NVIDIA GPU )" + DEVICE
            + "\\.[0-7]:? (?:\\(PCI ID: [0-9a-f:]{9}\\) )?(?:GPU |installed in this system )?has fallen off the bus");

    private record Meaning(@Nullable Reason reason, String event) {}

    private static final Meaning UNLISTED =
            new Meaning(Reason.HARDWARE_ERRORS, "an error that our table does not list");
    private static final Map<Integer, Meaning> MEANINGS = meanings();

    private final Map<Integer, XidRule> siteRules;

    public NvidiaLog(Map<Integer, XidRule> siteRules) {
        this.siteRules = siteRules;
    }

    @Override
    public Optional<LogLine> read(String text) {
        if (!text.startsWith("NVRM: ") && !text.startsWith("nvidia-nvswitch")) {
            return Optional.empty();
        }
        Matcher xid = XID.matcher(text);
        if (xid.lookingAt()) {
            int code = Integer.parseInt(xid.group(2));
            LogLine line = xid(xid.group(1), code, text.substring(xid.end()));
            XidRule rule = siteRules.get(code);
            return Optional.of(
                    rule == null
                            ? line
                            : rule.appliedTo(
                                    line,
                                    line.symptom() != null
                                            ? line.symptom().message()
                                            : message(code, MEANINGS.getOrDefault(code, UNLISTED))));
        }
        Matcher sxid = SXID.matcher(text);
        if (sxid.lookingAt()) {
            return Optional.of(switchFault(sxid.group(1), Integer.parseInt(sxid.group(2)), sxid.group()));
        }
        return Optional.of(FELL_OFF.matcher(text.replace("\\x0aNVRM:", "")))
                .filter(Matcher::lookingAt)
                .map(fell -> new LogLine(
                        Vendor.NVIDIA,
                        address(fell.group(1)),
                        LogLine.Effect.BEGINS,
                        new Symptom(Reason.GPU_LOST, "The kernel log says that the GPU has fallen off the bus."),
                        null,
                        fell.group()));
    }

    private static LogLine xid(String device, int code, String rest) {
        String excerpt = "NVRM: Xid (PCI:" + device + "): " + code + ",";
        Meaning meaning = MEANINGS.getOrDefault(code, UNLISTED);
        if (code == RECOVERY_ACTION) {
            Matcher change = NEW_ACTION.matcher(rest);
            if (change.find()) {
                var action = new RecoveryAction(Long.parseLong(change.group(1), 16));
                return new LogLine(
                        Vendor.NVIDIA,
                        address(device),
                        action.none()
                                ? LogLine.Effect.MENDS
                                : action.reboot() ? LogLine.Effect.ESCALATES : LogLine.Effect.BEGINS,
                        action.symptom("Xid 154").orElse(null),
                        code,
                        excerpt + " GPU recovery action changed from 0x0 () to 0x" + change.group(1) + " ()");
            }
        } else if (code >= 144 && code <= 150) {
            Matcher link = LINK_ERROR.matcher(rest);
            if (link.find()) {
                excerpt += " " + link.group(1) + " XC0 i0 Link 0 ()";
                meaning = link.group(1).equals("Fatal") ? meaning : new Meaning(null, "");
            } else {
                meaning = new Meaning(Reason.LINK_DEGRADED, "an NVLink error");
            }
        }
        Reason reason = meaning.reason();
        return new LogLine(
                Vendor.NVIDIA,
                address(device),
                reason == null ? LogLine.Effect.NONE : LogLine.Effect.BEGINS,
                reason == null ? null : new Symptom(reason, message(code, meaning)),
                code,
                excerpt);
    }

    private static String message(int code, Meaning meaning) {
        return "Xid " + code + ": " + meaning.event() + ".";
    }

    /** The address is a switch's, so the warning is the node's. */
    private static LogLine switchFault(String device, int code, String excerpt) {
        boolean wholeFabric = code == 12020 || code == 22003 || code == 22011 || (code >= 23001 && code <= 23017);
        var symptom = new Symptom(
                        Reason.LINK_DEGRADED,
                        "SXid " + code + ": a fatal error of the NVSwitch at " + device
                                + (wholeFabric ? ", which takes the whole fabric down." : "."))
                .withRemedy(
                        "If jobs across GPUs fail, drain and reboot the node. To see the kernel log: sudo dmesg | grep -i sxid");
        return new LogLine(Vendor.NVIDIA, null, LogLine.Effect.BEGINS, symptom, null, excerpt);
    }

    private static PciAddress address(String device) {
        return PciAddress.parse(device + ".0").orElseThrow();
    }

    private static Map<Integer, Meaning> meanings() {
        var meanings = new HashMap<Integer, Meaning>();
        for (DataTable.Row row : DataTable.rows(NvidiaLog.class, "xids.txt")) {
            var meaning = new Meaning(
                    row.find("finding").map(id -> Reason.of(id).orElseThrow()).orElse(null), row.get("event"));
            for (String codes : PlainText.entries(row.get("codes"))) {
                String[] ends = codes.split("-", 2);
                IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .forEach(code -> meanings.put(code, meaning));
            }
        }
        return meanings;
    }
}
