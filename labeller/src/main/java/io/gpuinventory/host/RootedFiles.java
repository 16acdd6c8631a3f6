package io.gpuinventory.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The real files under a host root. Links resolve inside it, as they would after a chroot. */
public final class RootedFiles implements HostFiles {
    static final int MAX_LINKS = 40;
    static final int MAX_FOLDER_ENTRIES = 100_000;

    private static final int S_IFMT = 0170000;
    private static final int S_IFDIR = 0040000;
    private static final int S_IFLNK = 0120000;

    private enum Type {
        DIRECTORY,
        REGULAR,
        SPECIAL
    }

    /** A file whose path has no link in it. The root has the empty path and no parent. */
    private record Entry(@Nullable Entry parent, String path, Type type) {}

    private static final Entry ROOT = new Entry(null, "", Type.DIRECTORY);

    private final String root;
    private final Map<String, Entry> folders = new HashMap<>();
    private @Nullable Trail trail;
    private int linksFollowed;
    private boolean climbedAboveRoot;

    public RootedFiles(Path root) {
        this.root = root.toAbsolutePath().toString();
    }

    @Override
    public Optional<String> text(String path, int maxBytes) {
        return with(path, entry -> {
            // Opening a FIFO would block, and opening a device may wake it.
            if (entry.type() != Type.REGULAR) {
                throw UnreadableException.malformed(path, "is not a regular file");
            }
            try (InputStream in = Files.newInputStream(noted(entry.path(), Trail.Aspect.TEXT))) {
                byte[] bytes = in.readNBytes(maxBytes + 1);
                if (bytes.length > maxBytes) {
                    throw UnreadableException.malformed(path, "is larger than " + maxBytes / 1024 + " KiB");
                }
                return new String(bytes, UTF_8);
            }
        });
    }

    @Override
    public Optional<List<String>> names(String path, String prefix) {
        return with(path, entry -> {
            if (entry.type() != Type.DIRECTORY) {
                throw UnreadableException.malformed(path, "is not a folder");
            }
            List<String> names = new ArrayList<>();
            int seen = 0;
            try (DirectoryStream<Path> children = Files.newDirectoryStream(noted(entry.path(), Trail.Aspect.NAMES))) {
                for (Path child : children) {
                    if (++seen > MAX_FOLDER_ENTRIES) {
                        throw UnreadableException.malformed(path, "has more than " + MAX_FOLDER_ENTRIES + " entries");
                    }
                    String name = child.getFileName().toString();
                    if (name.startsWith(prefix)) {
                        names.add(name);
                    }
                }
            } catch (DirectoryIteratorException e) {
                throw e.getCause();
            }
            Collections.sort(names);
            return names;
        });
    }

    @Override
    public Optional<FileInfo> info(String path) {
        int slash = path.lastIndexOf('/');
        // Most files that are asked about each second are no links, and then one stat tells all.
        return with(path.substring(0, slash + 1), folder -> {
            if (folder.type() != Type.DIRECTORY) {
                return null;
            }
            String name = path.substring(slash + 1);
            FileInfo plain = name.isEmpty() || name.startsWith(".") ? null : stat(folder.path() + "/" + name);
            Entry resolved = plain == null ? walk(folder, name) : null;
            return resolved == null ? plain : stat(resolved.path());
        });
    }

    /** Null for a link. */
    private @Nullable FileInfo stat(String realPath) throws IOException {
        Map<String, Object> stat = Files.readAttributes(
                noted(realPath.isEmpty() ? "/." : realPath, Trail.Aspect.ENTRY),
                "unix:uid,gid,mode,lastModifiedTime",
                LinkOption.NOFOLLOW_LINKS);
        int mode = (Integer) requireNonNull(stat.get("mode"));
        return (mode & S_IFMT) == S_IFLNK
                ? null
                : new FileInfo(
                        realPath,
                        (mode & S_IFMT) == S_IFDIR,
                        Integer.toUnsignedLong((Integer) requireNonNull(stat.get("uid"))),
                        Integer.toUnsignedLong((Integer) requireNonNull(stat.get("gid"))),
                        mode & 0777,
                        ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).toMillis());
    }

    @Override
    public Optional<String> link(String path) {
        int slash = path.lastIndexOf('/');
        return with(path.substring(0, slash), folder -> {
            Path link = noted(folder.path() + path.substring(slash), Trail.Aspect.IDENTITY);
            return Files.isSymbolicLink(link) ? Files.readSymbolicLink(link).toString() : null;
        });
    }

    @Override
    public Optional<LogReader> log(String path) {
        return with(path, entry -> new LogChannel(onDisk(entry.path()), path));
    }

    @Override
    public Optional<Trail> trail() {
        trail = new Trail();
        folders.clear();
        return Optional.of(trail);
    }

    private interface Reading<T> {
        @Nullable
        T of(Entry entry) throws IOException;
    }

    private <T> Optional<T> with(String path, Reading<T> reading) {
        linksFollowed = 0;
        try {
            Entry entry = walk(ROOT, path);
            return entry == null ? Optional.empty() : Optional.ofNullable(reading.of(entry));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (InvalidPathException e) {
            throw UnreadableException.malformed(path, "is not a valid path here");
        } catch (IOException e) {
            String reason = e instanceof AccessDeniedException
                    ? "Permission denied"
                    : e instanceof FileSystemException named ? named.getReason() : e.getMessage();
            // Java has no type for EPERM, which is how the device cgroup refuses.
            boolean denied = "Permission denied".equals(reason) || "Operation not permitted".equals(reason);
            throw new UnreadableException(
                    denied ? UnreadableException.Kind.DENIED : UnreadableException.Kind.FAILED,
                    "cannot read " + path + ": " + reason);
        }
    }

    private @Nullable Entry walk(Entry from, String path) throws IOException {
        Entry at = path.startsWith("/") ? ROOT : from;
        for (String name : path.split("/")) {
            if (at == null || at.type() != Type.DIRECTORY) {
                return null;
            } else if (name.equals("..")) {
                climbedAboveRoot |= at.parent() == null;
                at = requireNonNullElse(at.parent(), ROOT);
            } else if (!name.isEmpty() && !name.equals(".")) {
                at = child(at, name);
            }
        }
        return at;
    }

    private @Nullable Entry child(Entry folder, String name) throws IOException {
        String path = folder.path() + "/" + name;
        Entry entry = folders.get(path);
        if (entry != null) {
            return entry;
        }
        try {
            var stat = Files.readAttributes(
                    noted(path, Trail.Aspect.IDENTITY), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            entry = stat.isSymbolicLink()
                    ? follow(folder, path)
                    : new Entry(
                            folder,
                            path,
                            stat.isDirectory() ? Type.DIRECTORY : stat.isRegularFile() ? Type.REGULAR : Type.SPECIAL);
        } catch (NoSuchFileException e) {
            return null;
        }
        if (entry != null && entry.type() == Type.DIRECTORY) {
            folders.put(path, entry);
        }
        return entry;
    }

    private @Nullable Entry follow(Entry folder, String link) throws IOException {
        if (++linksFollowed > MAX_LINKS) {
            throw UnreadableException.malformed(link, "is part of a symbolic link loop");
        }
        climbedAboveRoot = false;
        Entry target = walk(folder, Files.readSymbolicLink(onDisk(link)).toString());
        // The kernel stops ".." at the root too, so such a link is at fault only if it then leads nowhere.
        if (target == null && climbedAboveRoot) {
            throw UnreadableException.malformed(link, "is a link that leads out of the host root");
        }
        return target;
    }

    private Path noted(String path, Trail.Aspect aspect) {
        Path file = onDisk(path);
        if (trail != null) {
            trail.note(path, file, aspect);
        }
        return file;
    }

    private Path onDisk(String path) {
        return Path.of(root + path);
    }
}
