package io.gpuinventory.cli.nativeimage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.graalvm.nativeimage.c.function.CFunction;
import org.graalvm.nativeimage.c.type.CCharPointer;
import org.graalvm.nativeimage.c.type.CCharPointerPointer;
import org.graalvm.nativeimage.c.type.CTypeConversion;

/**
 * Gives the commands that run in pods a heap of their own size. The runtime takes that only from the command line, so the
 * process replaces itself with one that has the options, which takes a few milliseconds.
 */
final class HeapSizes {
    private static final String APPLIED = "gpuinventory.heap";

    /** They do what the files in the launcher's conf folder do. */
    private static final Map<String, List<String>> OPTIONS = Map.of(
            "labeller", List.of("-Xmn2m", "-Xmx64m", "-XX:MaxHeapFree=1m"),
            "operator", List.of("-Xmn32m", "-XX:MaxHeapFree=16m", "-XX:MaximumHeapSizePercent=70"),
            "inspect", List.of("-Xmn24m", "-Xmx384m"));

    private HeapSizes() {}

    /** Returns only if the command has its options already, or needs none. */
    static void apply(String command, Path binary) throws IOException {
        if (!OPTIONS.containsKey(command) || System.getProperty(APPLIED) != null) {
            return;
        }
        // The runtime has taken the user's own options out of the arguments of main. Here they come after ours, and
        // win.
        String given = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8);
        List<String> words =
                new ArrayList<>(List.of(given.substring(0, given.length() - 1).split("\0", -1)));
        words.addAll(1, OPTIONS.get(command));
        words.add(1, "-D" + APPLIED + "=" + command);
        try (var path = CTypeConversion.toCString(binary.toString());
                var arguments = CTypeConversion.toCStrings(words.toArray(String[]::new))) {
            var unused = execv(path.get(), arguments.get());
        }
        throw new IOException("cannot start " + binary + " again with its heap options");
    }

    @CFunction
    private static native int execv(CCharPointer path, CCharPointerPointer arguments);
}
