package io.gpuinventory.image.layer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.code.FileScanner;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.MeteredStream;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/** Reads one layer's tar in one pass. */
final class LayerReader {
    private static final String WHITEOUT = ".wh.";
    private static final String OPAQUE = ".wh..wh..opq";

    /** The tar reader keeps an entry's whole header in memory. */
    private static final long LONGEST_HEADER = 2 << 20;

    private final ScanBudget budget;
    private final Predicate<String> mattersByName;
    private final Map<String, Map<String, FileCode>> files = new HashMap<>();
    private final Map<String, String> hardLinks = new HashMap<>();
    private final Map<String, String> symbolicLinks = new HashMap<>();
    private final PathSet covered = new PathSet();
    private final PathSet folders = new PathSet();
    private final PathSet emptied = new PathSet();
    private final PathSet own = new PathSet();
    private long headerLeft = Long.MAX_VALUE;

    LayerReader(ScanBudget budget, Predicate<String> mattersByName) {
        this.budget = budget;
        this.mattersByName = mattersByName;
    }

    Layer read(InputStream plain, Function<IOException, ImageFailure> damaged) throws IOException {
        var scanner = new FileScanner(budget, mattersByName);
        var tar = new TarArchiveInputStream(
                new MeteredStream(plain, (buffer, offset, count) -> header(count), damaged), UTF_8.name());
        // Counted here and not under the tar, where a sparse file is still small.
        var content = new MeteredStream(tar, (buffer, offset, count) -> budget.expanded(count), damaged);
        var rest = new byte[1 << 16];
        for (TarArchiveEntry entry = next(tar); entry != null; entry = next(tar)) {
            budget.files(1);
            String path = normal("/" + entry.getName());
            if (entry(entry, path)) {
                Map<String, FileCode> found = scanner.scan(path, content);
                if (!found.isEmpty()) {
                    files.put(path, found);
                }
            }
            while (content.read(rest, 0, rest.length) >= 0) {}
        }
        hardLinks.values().removeIf(own::has);
        return new Layer(files, hardLinks, symbolicLinks, covered.toArray(), folders.toArray(), emptied.toArray());
    }

    /** Without "." and "..", and without a slash at its end. The root is empty. */
    static String normal(String path) {
        if (path.length() > ScanBudget.MAX_PATH) {
            throw ImageFailure.beyond(ScanBudget.MAX_PATH, "characters in one path");
        }
        var parts = new ArrayDeque<String>();
        for (String part : path.split("/", -1)) {
            if (part.equals("..")) {
                parts.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return parts.isEmpty() ? "" : "/" + String.join("/", parts);
    }

    /** Returns whether it has content. */
    private boolean entry(TarArchiveEntry entry, String path) {
        String folder = path.substring(0, Math.max(0, path.lastIndexOf('/')));
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (name.equals(OPAQUE)) {
            emptied.add(folder);
            return false;
        }
        if (name.startsWith(WHITEOUT)) {
            covered.add(folder + "/" + name.substring(WHITEOUT.length()));
            return false;
        }
        Map<String, FileCode> linked = entry.isLink() ? files.get(normal(entry.getLinkName())) : null;
        Stream.of(files, hardLinks, symbolicLinks).forEach(earlier -> earlier.remove(path));
        if (entry.isDirectory() || path.isEmpty()) {
            folders.add(path);
            return false;
        }
        covered.add(path);
        own.add(path);
        if (linked != null) {
            Layer.charge(budget, path, linked);
            files.put(path, linked);
        } else if (entry.isLink()) {
            link(hardLinks, path, normal(entry.getLinkName()));
        } else if (entry.isSymbolicLink() && mattersByName.test(path)) {
            link(
                    symbolicLinks,
                    path,
                    normal(
                            entry.getLinkName().startsWith("/")
                                    ? entry.getLinkName()
                                    : folder + "/" + entry.getLinkName()));
        }
        return !entry.isLink() && !entry.isSymbolicLink();
    }

    private void link(Map<String, String> links, String path, String target) {
        budget.keep(path.length() + target.length());
        links.put(path, target);
    }

    private @Nullable TarArchiveEntry next(TarArchiveInputStream tar) throws IOException {
        headerLeft = LONGEST_HEADER;
        TarArchiveEntry entry = tar.getNextEntry();
        headerLeft = Long.MAX_VALUE;
        return entry;
    }

    private void header(int count) {
        headerLeft -= count;
        if (headerLeft < 0) {
            throw ImageFailure.beyond(LONGEST_HEADER, "bytes in the header of one file");
        }
    }
}
