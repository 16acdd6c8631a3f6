package io.gpuinventory.facts;

import static java.util.Objects.requireNonNullElse;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public record PciAddress(long domain, int bus, int device, int function) implements Comparable<PciAddress> {
    private static final Pattern TEXT = Pattern.compile("(?:([0-9a-f]{1,8}):)?([0-9a-f]{2}):([01][0-9a-f])\\.([0-7])");

    /** Reads the kernel's, NVML's and lspci's spellings: 0000:8f:00.0, 00000000:8F:00.0, 8f:00.0. */
    public static Optional<PciAddress> parse(String text) {
        Matcher parts = TEXT.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new PciAddress(
                Long.parseLong(requireNonNullElse(parts.group(1), "0"), 16),
                Integer.parseInt(parts.group(2), 16),
                Integer.parseInt(parts.group(3), 16),
                Integer.parseInt(parts.group(4))));
    }

    /** From KFD's domain and location_id. */
    public static PciAddress ofLocation(long domain, long location) {
        return new PciAddress(
                domain & 0xffffffffL, (int) (location >> 8 & 0xff), (int) (location >> 3 & 0x1f), (int) (location & 7));
    }

    public String gpuId() {
        return "pci:" + this;
    }

    public PciAddress firstFunction() {
        return new PciAddress(domain, bus, device, 0);
    }

    @Override
    public int compareTo(PciAddress other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        var hex = HexFormat.of();
        String domainDigits = domain > 0xffff ? Long.toHexString(domain) : hex.toHexDigits((short) domain);
        return domainDigits + ":" + hex.toHexDigits((byte) bus) + ":" + hex.toHexDigits((byte) device) + "." + function;
    }
}
