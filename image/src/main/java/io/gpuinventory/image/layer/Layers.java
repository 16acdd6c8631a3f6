package io.gpuinventory.image.layer;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.MeteredStream;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** Stacks an image's layers, as a container runtime would, and keeps only the files that matter. */
public final class Layers {
    private static final int MOST_LINKS_IN_A_ROW = 8;

    private final ScanBudget budget;
    private final LayerCache cache;
    private final Predicate<String> mattersByName;
    private final LongConsumer progress;
    private final Map<String, Map<String, FileCode>> files = new TreeMap<>();
    private final Map<String, String> links = new TreeMap<>();

    /** @param progress is told how many more stored bytes are done */
    public Layers(ScanBudget budget, LayerCache cache, Predicate<String> mattersByName, LongConsumer progress) {
        this.budget = budget;
        this.cache = cache;
        this.mattersByName = mattersByName;
        this.progress = progress;
    }

    public void add(Blob blob) {
        Optional<Layer> cached = cache.get(blob.digest());
        cached.ifPresent(layer -> {
            layer.charge(budget);
            progress.accept(blob.size());
        });
        Layer layer = cached.orElseGet(() -> read(blob));
        if (cached.isEmpty()) {
            cache.put(blob.digest(), layer);
        }
        // A hard link keeps the content, though the same layer whites its target out.
        var linked = new HashMap<String, Map<String, FileCode>>();
        layer.hardLinks()
                .forEach((path, target) ->
                        Optional.ofNullable(files.get(target)).ifPresent(found -> linked.put(path, found)));
        var covered = new PathSet(layer.covered());
        var folders = new PathSet(layer.folders());
        var emptied = new PathSet(layer.emptied());
        Stream.of(files, links)
                .forEach(lower -> lower.keySet()
                        .removeIf(path -> covered.has(path)
                                || folders.has(path)
                                || covered.hasAbove(path)
                                || emptied.hasAbove(path)));
        files.putAll(linked);
        files.putAll(layer.files());
        links.putAll(layer.symbolicLinks());
    }

    /** By path. A link stands in for its target only where the target's own name does not say what it is. */
    public Map<String, FileCode> files() {
        var all = new TreeMap<String, FileCode>();
        files.forEach((path, found) -> found.forEach((inside, code) -> all.put(path + inside, code)));
        links.forEach((path, first) -> {
            String target = first;
            for (int step = 0; step < MOST_LINKS_IN_A_ROW; step++) {
                target = links.getOrDefault(target, target);
            }
            if (!mattersByName.test(target) || !all.containsKey(target)) {
                all.put(path, all.getOrDefault(target, FileCode.NONE));
            }
        });
        return all;
    }

    /** Any of gzip with several members, zstd, and a plain tar. */
    public static InputStream expanded(InputStream stored) throws IOException {
        var in = new BufferedInputStream(stored, 1 << 16);
        in.mark(4);
        String start = HexFormat.of().formatHex(in.readNBytes(4));
        in.reset();
        if (start.startsWith("1f8b")) {
            return GzipCompressorInputStream.builder()
                    .setInputStream(in)
                    .setDecompressConcatenated(true)
                    .get();
        }
        return start.matches("28b52ffd|5.2a4d18") ? new ZstdInputStreamNoFinalizer(in) : in;
    }

    private Layer read(Blob blob) {
        MessageDigest hasher = blob.digest().hasher();
        Function<Exception, ImageFailure> damaged = e -> ImageFailure.unreadable("the layer " + blob.digest()
                + " is damaged or cut off: " + requireNonNullElse(e.getMessage(), "it ends too soon"));
        var storedLeft = new AtomicLong(blob.size());
        MeteredStream.Meter onStored = (buffer, offset, count) -> {
            if (storedLeft.addAndGet(-count) < 0) {
                throw ImageFailure.unreadable("the layer " + blob.digest() + " is longer than its manifest says");
            }
            hasher.update(buffer, offset, blob.ofExpanded() ? 0 : count);
            budget.expanded(0);
            progress.accept(count);
        };
        try (InputStream stored = new MeteredStream(blob.opener().open(), onStored, damaged::apply);
                InputStream plain = new MeteredStream(
                        expanded(stored),
                        (buffer, offset, count) -> hasher.update(buffer, offset, blob.ofExpanded() ? count : 0),
                        damaged::apply)) {
            Layer layer = new LayerReader(budget, mattersByName).read(plain, damaged::apply);
            new MeteredStream(plain, (buffer, offset, count) -> budget.expanded(count), damaged::apply)
                    .transferTo(OutputStream.nullOutputStream());
            stored.transferTo(OutputStream.nullOutputStream());
            blob.digest().verify(hasher, "layer");
            return layer;
        } catch (IOException | IllegalArgumentException e) {
            throw damaged.apply(e);
        }
    }
}
