package io.gpuinventory.probe.nvidia.child;

import static java.util.stream.Collectors.joining;

import com.sun.jna.Native;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How the child process is started: as a small JVM, or in a native build as the same binary. */
public final class ChildCommand {
    /** As the native binary's first argument, this makes it the child. */
    public static final String NATIVE_ARGUMENT = "nvidia-child";

    private static final List<String> JVM_OPTIONS = List.of(
            "-Xmx16m",
            "-Xmn2m",
            "-XX:+UseSerialGC",
            "-Xint",
            "-XX:ActiveProcessorCount=1",
            "-XX:-UsePerfData",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+SuppressFatalErrorMessage",
            "--enable-native-access=ALL-UNNAMED");

    private ChildCommand() {}

    /** The path of the running native binary, beside which its libraries lie. An upgrade may have replaced the file. */
    public static Path binary() throws IOException {
        return Path.of(
                Files.readSymbolicLink(Path.of("/proc/self/exe")).toString().replaceFirst(" [(]deleted[)]$", ""));
    }

    /** The words before the child's own arguments. */
    static List<String> start(Path temporaryFolder) throws IOException {
        if (isNative()) {
            return List.of(binary().toString(), NATIVE_ARGUMENT);
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of("-Djna.tmpdir=" + temporaryFolder, "-cp", classPath(), ChildMain.class.getName()));
        return command;
    }

    /** The folder of the libraries that the child itself runs on. */
    static String ownLibraries() throws IOException {
        return isNative() ? String.valueOf(binary().getParent()) : System.getProperty("java.home") + "/lib";
    }

    private static boolean isNative() {
        return "runtime".equals(System.getProperty("org.graalvm.nativeimage.imagecode"));
    }

    /** The distribution has JNA's own library unpacked in lib/native, so that it need not be run from the temporary folder. */
    private static String classPath() {
        Path jna = codeOf(Native.class);
        return Stream.of(codeOf(ChildMain.class), jna.resolveSibling("native"), jna)
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
    }

    private static Path codeOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
