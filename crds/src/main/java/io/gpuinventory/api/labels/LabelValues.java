package io.gpuinventory.api.labels;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** Makes a valid label value of any text. */
public final class LabelValues {
    public static final int MAX_LENGTH = 63;

    private static final Pattern VALID = Pattern.compile("([A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?)?");
    private static final Pattern SEPARATORS = Pattern.compile("[^A-Za-z0-9._]+");
    private static final Pattern PUNCTUATION_AT_ENDS = Pattern.compile("^[._-]+|[._-]+$");

    private LabelValues() {}

    public static boolean isValid(String value) {
        return VALID.matcher(value).matches();
    }

    /** Empty if the text has no letter or digit. What is too long ends in a checksum, so that names stay apart. */
    public static Optional<String> from(String text) {
        if (isValid(text)) {
            return Optional.of(text).filter(value -> !value.isEmpty());
        }
        String value = trim(SEPARATORS.matcher(text).replaceAll("-"));
        if (value.length() > MAX_LENGTH) {
            String checksum = checksum(value);
            value = trim(value.substring(0, MAX_LENGTH - checksum.length() - 1)) + "-" + checksum;
        }
        return value.isEmpty() ? Optional.empty() : Optional.of(value);
    }

    /** Eight hex digits that are the same in every run and release. */
    public static String checksum(String text) {
        var crc = new CRC32();
        crc.update(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }

    private static String trim(String value) {
        return PUNCTUATION_AT_ENDS.matcher(value).replaceAll("");
    }
}
