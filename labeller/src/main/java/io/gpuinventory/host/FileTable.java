package io.gpuinventory.host;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;

/**
 * Host files in memory: the answer to each question, by path. What it does not hold does not exist.
 *
 * @param faults keyed by the question and the path, as in "text /proc/cpuinfo"
 */
public record FileTable(
        SortedMap<String, String> texts,
        SortedMap<String, SortedSet<String>> folders,
        SortedMap<String, FileInfo> infos,
        SortedMap<String, String> links,
        SortedMap<String, Fault> faults)
        implements HostFiles {

    public record Fault(UnreadableException.Kind kind, String detail) {}

    public static FileTable empty() {
        return new FileTable(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    }

    @Override
    public Optional<String> text(String path, int maxBytes) {
        return answer("text", path, texts);
    }

    @Override
    public Optional<List<String>> names(String path, String prefix) {
        return answer("names", path, folders)
                .map(names ->
                        names.stream().filter(name -> name.startsWith(prefix)).toList());
    }

    @Override
    public Optional<FileInfo> info(String path) {
        return answer("info", path, infos);
    }

    @Override
    public Optional<String> link(String path) {
        return answer("link", path, links);
    }

    private <T> Optional<T> answer(String question, String path, Map<String, T> answers) {
        Fault fault = faults.get(question + " " + path);
        if (fault != null) {
            throw new UnreadableException(fault.kind(), fault.detail());
        }
        return Optional.ofNullable(answers.get(path));
    }
}
