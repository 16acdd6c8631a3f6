package io.gpuinventory.image.layer;

import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.limit.ScanBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Stacks an image's layers, as a container runtime would, and keeps only the files that matter. */
public final class Layers {
    private static final int MOST_LINKS_IN_A_ROW = 8;

    private final ScanBudget budget;
    private final Predicate<String> mattersByName;
    private final Map<String, Map<String, FileCode>> files = new TreeMap<>();
    private final Map<String, String> links = new TreeMap<>();

    public Layers(ScanBudget budget, Predicate<String> mattersByName) {
        this.budget = budget;
        this.mattersByName = mattersByName;
    }

    public void add(Layer layer) {
        // A hard link keeps the content, though the same layer whites its target out.
        var linked = new HashMap<String, Map<String, FileCode>>();
        layer.hardLinks()
                .forEach((path, target) ->
                        Optional.ofNullable(files.get(target)).ifPresent(found -> linked.put(path, found)));
        // Each link to an archive stands for all that is in it.
        linked.forEach((path, found) -> Layer.charge(budget, path, found));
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
}
