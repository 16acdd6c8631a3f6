package io.gpuinventory.capture;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.probe.rdma.RdmaProbe;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Replaces serials with small numbers. Equal serials get equal numbers, so that sources still join. */
final class SerialMasks {
    private static final Pattern ANY_UUID =
            Pattern.compile("\\b\\p{XDigit}{8}(-?)(?:\\p{XDigit}{4}-?){3}\\p{XDigit}{12}\\b");
    private static final Pattern KFD_SERIAL =
            Pattern.compile("^((?:unique_id|hive_id) )([1-9][0-9]*)$", Pattern.MULTILINE);
    private static final Pattern BUILT_BY = Pattern.compile("\\([^()\\s]*@[^()\\s]*\\)");

    private final Map<String, Integer> numbers = new HashMap<>();

    String file(String path, String text) {
        if (path.equals("/proc/cpuinfo")) {
            // Some boards print their serial here, and the rest is long and unread.
            return Stream.concat(
                            text.lines().filter(line -> line.startsWith("processor")),
                            text.lines()
                                    .filter(line -> line.startsWith("flags") || line.startsWith("Features"))
                                    .distinct())
                    .collect(joining("\n"));
        }
        if (path.endsWith("/xgmi_hive_id") && text.strip().matches("[1-9][0-9]*")) {
            return number(text.strip()) + "\n";
        }
        if (path.endsWith("/vpd")) {
            // A card's product data has its serial number, and only this mark is read.
            return text.contains(RdmaProbe.SWITCH_MANAGEMENT) ? RdmaProbe.SWITCH_MANAGEMENT : "";
        }
        if (path.endsWith("/serial_number")) {
            return serial(text);
        }
        if (path.endsWith("/unique_id")) {
            // The same number as KFD's, which is decimal.
            return text.strip().matches("[0-9a-f]{1,16}") && !text.strip().matches("0+")
                    ? HexFormat.of()
                            .toHexDigits(number(Long.toUnsignedString(HexFormat.fromHexDigitsToLong(text.strip()))))
                    : "";
        }
        String masked = KFD_SERIAL.matcher(text).replaceAll(serial -> serial.group(1) + number(serial.group(2)));
        return uuids(BUILT_BY.matcher(masked).replaceAll("(user@host)"));
    }

    String reply(String call, String value) {
        return call.startsWith("nvmlDeviceGetSerial") ? serial(value) : uuids(value);
    }

    private String serial(String text) {
        return text.strip().matches("0*") ? text : "masked-" + number(text.strip());
    }

    /** With hyphens or without. One of zeros means "none", and stays. */
    private String uuids(String text) {
        return ANY_UUID.matcher(text).replaceAll(uuid -> {
            String digits = uuid.group().replace("-", "").toLowerCase(Locale.ROOT);
            String last = HexFormat.of()
                    .toHexDigits(digits.matches("0+") ? 0L : number(digits))
                    .substring(4);
            return String.join(uuid.group(1), "00000000", "0000", "0000", "0000", last);
        });
    }

    private long number(String serial) {
        return numbers.computeIfAbsent(serial, absent -> numbers.size() + 1);
    }
}
