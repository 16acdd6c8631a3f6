package io.gpuinventory.cli.nativeimage;

import io.gpuinventory.cli.Main;
import io.gpuinventory.probe.nvidia.child.ChildCommand;
import io.gpuinventory.probe.nvidia.child.ChildMain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.graalvm.nativeimage.RuntimeOptions;
import org.graalvm.nativeimage.c.function.CFunction;

/** Does for the native binary what the launcher and its conf folder do for the JVM. */
public final class NativeMain {
    private static final long MIB = 1 << 20;

    /** mallopt's M_ARENA_MAX. */
    private static final int ARENA_MAX = -8;

    private NativeMain() {}

    public static void main(String[] args) throws IOException {
        String command = args.length == 0 ? "" : args[0];
        // glibc would keep an arena for each thread.
        var unused = mallopt(ARENA_MAX, 1);
        sizeHeap(command);
        // JNA and zstd would unpack their libraries into the temporary folder, which may be mounted noexec.
        Path binary = ChildCommand.binary();
        System.setProperty("jna.boot.library.path", String.valueOf(binary.getParent()));
        System.setProperty(
                "ZstdNativePath", binary.resolveSibling("libzstd-jni.so").toString());
        if (command.equals(ChildCommand.NATIVE_ARGUMENT)) {
            ChildMain.main(Arrays.copyOfRange(args, 1, args.length));
        } else {
            Main.main(args);
        }
    }

    private static void sizeHeap(String command) {
        switch (command) {
            case "labeller", ChildCommand.NATIVE_ARGUMENT -> {
                // A heap that stays close to what is live, with room to replay the largest capture.
                setUnlessGiven("MaxNewSize", 2 * MIB);
                setUnlessGiven("MaxHeapSize", 64 * MIB);
                setUnlessGiven("MaxHeapFree", MIB);
            }
            case "inspect" -> {
                setUnlessGiven("MaxNewSize", 32 * MIB);
                setUnlessGiven("MaxHeapSize", 384 * MIB);
            }
            // The heap of the others grows with the cluster.
            default -> setUnlessGiven("MaxNewSize", 48 * MIB);
        }
    }

    /** The runtime has taken -Xmx and its kin from the command line already. */
    private static void setUnlessGiven(String option, long bytes) {
        if (RuntimeOptions.<Long>get(option) == 0) {
            RuntimeOptions.set(option, bytes);
        }
    }

    @CFunction
    private static native int mallopt(int parameter, int value);
}
