package io.gpuinventory.host;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The files on disk that one look went by. Going over them again resolves no link and parses nothing, and so costs a
 * fraction of the look. Each is noted before the look reads it, so that no change can fall between the two.
 */
public final class Trail {
    /** Sysfs and proc keep no times, so texts and listings are compared themselves. */
    enum Aspect {
        /** Which file it is, for one that a path only leads through. This is much cheaper to ask for than its entry. */
        IDENTITY,
        /** Its owner and mode too. */
        ENTRY,
        TEXT,
        NAMES
    }

    private record Step(String name, Path file, Aspect aspect) {}

    private record Identity(Object key, FileTime modified, boolean special) {}

    /** What sysfs and proc give a fingerprint is shorter than this. Of other files the entry shows a change. */
    private static final int TEXT_BYTES = 512;

    private static final Object ABSENT = new Object();

    private final Map<Step, BooleanSupplier> unchanged = new LinkedHashMap<>();
    private volatile @Nullable String checking;

    Trail() {}

    /** Whether the same look would find the same. Never, if something could not be read. */
    public boolean holds() {
        try {
            for (Map.Entry<Step, BooleanSupplier> step : unchanged.entrySet()) {
                checking = step.getKey().name();
                if (!step.getValue().getAsBoolean()) {
                    return false;
                }
            }
            return true;
        } finally {
            checking = null;
        }
    }

    /** The path on the host that {@link #holds} waits for. Any thread may ask. */
    public Optional<String> checking() {
        return Optional.ofNullable(checking);
    }

    void note(String name, Path file, Aspect aspect) {
        unchanged.computeIfAbsent(new Step(name, file, aspect), Trail::check);
    }

    private static BooleanSupplier check(Step step) {
        Object seen = observe(step);
        File file = step.file().toFile();
        // This throws nothing. It misses a new link that leads out of our own root, which the folder's entry shows.
        return seen.equals(ABSENT) ? () -> !file.exists() : () -> observe(step).equals(seen);
    }

    private static Object observe(Step step) {
        try {
            return switch (step.aspect()) {
                case IDENTITY -> identity(step.file());
                case ENTRY -> Files.readAttributes(step.file(), "unix:ino,mode,ctime", LinkOption.NOFOLLOW_LINKS);
                case TEXT -> text(step.file());
                case NAMES -> names(step.file());
            };
        } catch (NoSuchFileException e) {
            return ABSENT;
        } catch (IOException e) {
            return new Object();
        }
    }

    private static Object identity(Path file) throws IOException {
        var stat = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        return new Identity(stat.fileKey(), stat.lastModifiedTime(), stat.isOther());
    }

    /** This and the listing use java.io, which makes fewer system calls and objects than java.nio. */
    private static Object text(Path file) throws IOException {
        try (var in = new FileInputStream(file.toFile())) {
            var bytes = new byte[TEXT_BYTES];
            return ByteBuffer.wrap(bytes, 0, in.readNBytes(bytes, 0, TEXT_BYTES));
        }
    }

    private static Object names(Path folder) {
        String[] names = folder.toFile().list();
        return names == null || names.length > RootedFiles.MAX_FOLDER_ENTRIES ? new Object() : Arrays.asList(names);
    }
}
