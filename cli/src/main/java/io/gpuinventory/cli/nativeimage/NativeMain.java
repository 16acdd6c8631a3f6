package io.gpuinventory.cli.nativeimage;

import io.gpuinventory.cli.Main;
import io.gpuinventory.probe.nvidia.child.ChildCommand;
import io.gpuinventory.probe.nvidia.child.ChildMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.graalvm.nativeimage.c.function.CFunction;

/** Does for the native binary what the launcher and its conf folder do for the JVM. */
public final class NativeMain {
    /** mallopt's M_ARENA_MAX. */
    private static final int ARENA_MAX = -8;

    private NativeMain() {}

    public static void main(String[] args) throws IOException {
        String command = args.length == 0 ? "" : args[0];
        Path binary = ChildCommand.binary();
        HeapSizes.apply(command, binary);
        // glibc would keep an arena for each thread.
        var unused = mallopt(ARENA_MAX, 1);
        // JNA and zstd would unpack their libraries into the temporary folder, which may be mounted noexec.
        System.setProperty(
                "jna.boot.library.path",
                String.valueOf(library(binary, "libjnidispatch.so").getParent()));
        System.setProperty("ZstdNativePath", library(binary, "libzstd-jni.so").toString());
        if (command.equals(ChildCommand.NATIVE_ARGUMENT)) {
            ChildMain.main(Arrays.copyOfRange(args, 1, args.length));
        } else {
            Main.main(args);
        }
    }

    private static Path library(Path binary, String name) {
        Path library = binary.resolveSibling(name);
        if (!Files.exists(library)) {
            System.err.println("gpu-inventory: " + library + " is missing: copy the binary's whole folder");
            System.exit(1);
        }
        return library;
    }

    @CFunction
    private static native int mallopt(int parameter, int value);
}
