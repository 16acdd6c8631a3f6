package io.gpuinventory.image.layer;

import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.limit.ScanBudget;
import java.util.Map;

/**
 * All that matters of one layer, whatever lies under it. Paths start with a slash.
 *
 * @param files those with GPU code, as {@link FileScanner} gives it
 * @param hardLinks to files of lower layers
 * @param symbolicLinks those whose own name matters, to where they lead
 * @param covered the hashes of what it replaces or whites out, with all that is in it
 * @param folders the hashes of its folders, each of which replaces a file of that name
 * @param emptied the hashes of the folders that it makes opaque
 */
@SuppressWarnings("ArrayRecordComponent") // Millions of boxed numbers would not fit, and layers are never compared.
public record Layer(
        Map<String, Map<String, FileCode>> files,
        Map<String, String> hardLinks,
        Map<String, String> symbolicLinks,
        long[] covered,
        long[] folders,
        long[] emptied) {

    /** Counts one that was not read now. */
    void charge(ScanBudget budget) {
        budget.files(covered.length + folders.length);
        files.forEach((path, found) -> charge(budget, path, found));
    }

    static void charge(ScanBudget budget, String path, Map<String, FileCode> found) {
        found.forEach((inside, code) -> budget.keep(path.length() + inside.length() + code.weight()));
    }
}
