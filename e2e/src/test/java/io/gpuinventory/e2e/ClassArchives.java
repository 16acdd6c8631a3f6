package io.gpuinventory.e2e;

import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Class data archives for the JVMs that tests start. Without them, loading classes is much of a test run's work. */
final class ClassArchives {
    private static final Path FOLDER = Path.of("target/class-archives").toAbsolutePath();

    /** An archive holds for one class path, and the launcher gives the labeller a shorter one. */
    private static final List<String> CLASS_PATHS = List.of("labeller", "operator");

    private static boolean made;

    private ClassArchives() {}

    static synchronized String optionsFor(String command) {
        // A benchmark measures the product as it is shipped. probe has its own archive, and the demo its own class
        // path.
        if (Boolean.getBoolean("benchmark") || List.of("probe", "demo").contains(command)) {
            return "";
        }
        if (!made) {
            makeOncePerBuild();
            made = true;
        }
        return "-Xlog:cds*=off -XX:SharedArchiveFile=" + archive(CLASS_PATHS.contains(command) ? command : "operator");
    }

    private static void makeOncePerBuild() {
        try (var lock = FileChannel.open(
                Files.createDirectories(FOLDER).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            // Other test processes wait here for the first.
            lock.lock();
            long built = Product.HOME.resolve("lib").toFile().lastModified();
            if (CLASS_PATHS.stream()
                    .allMatch(command -> archive(command).toFile().lastModified() > built)) {
                return;
            }
            Path classes = FOLDER.resolve("classes");
            launch("demo", "-XX:DumpLoadedClassList=" + classes);
            CLASS_PATHS.parallelStream()
                    .forEach(command -> launch(
                            command,
                            "-Xshare:dump -Xmx512m -XX:SharedClassListFile=" + classes + " -XX:SharedArchiveFile="
                                    + archive(command)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void launch(String command, String options) {
        ProcessBuilder launcher = Product.commandAt(Product.HOME, command);
        launcher.environment().put("GPU_INVENTORY_JAVA_OPTS", options);
        Shell.run(launcher, "").succeeded();
    }

    private static Path archive(String command) {
        return FOLDER.resolve(command + ".jsa");
    }
}
