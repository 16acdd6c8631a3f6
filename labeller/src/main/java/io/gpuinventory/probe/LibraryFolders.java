package io.gpuinventory.probe;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Where Linux distributions keep shared libraries. */
public final class LibraryFolders {
    /** A host has the folders of its own processor only, so naming both lets a capture replay anywhere. */
    public static final List<String> PROCESSORS = List.of("x86_64", "aarch64");

    public static final List<String> DISTRIBUTION = List.of(
            "/usr/lib64",
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib/aarch64-linux-gnu",
            "/lib64",
            "/lib/x86_64-linux-gnu",
            "/lib/aarch64-linux-gnu",
            "/usr/lib");

    private LibraryFolders() {}

    /** Orders paths so that rocm-6.10 comes after rocm-6.9. */
    public static Comparator<String> byVersion() {
        Pattern digits = Pattern.compile("[0-9]{1,9}");
        return Comparator.comparing(path -> digits.matcher(path)
                .replaceAll(number -> "0".repeat(9 - number.group().length()) + number.group()));
    }
}
