package io.gpuinventory.capture;

import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.LogReader;
import io.gpuinventory.host.UnreadableException;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Passes questions on to a host's files, and keeps the answers. */
record RecordingFiles(HostFiles source, FileTable table) implements HostFiles {

    @Override
    public Optional<String> text(String path, int maxBytes) {
        return keep(
                "text",
                path,
                () -> source.text(path, maxBytes),
                text -> table.texts().put(path, text));
    }

    /** Only the names that were asked for: what else is installed is nobody's business. */
    @Override
    public Optional<List<String>> names(String path, String prefix) {
        return keep(
                "names",
                path,
                () -> source.names(path, prefix),
                names -> table.folders()
                        .computeIfAbsent(path, absent -> new TreeSet<>())
                        .addAll(names));
    }

    @Override
    public Optional<FileInfo> info(String path) {
        return keep(
                "info",
                path,
                () -> source.info(path),
                info -> table.infos()
                        .put(
                                path,
                                new FileInfo(
                                        info.realPath(), info.directory(), info.uid(), info.gid(), info.mode(), 0)));
    }

    @Override
    public Optional<String> link(String path) {
        return keep(
                "link", path, () -> source.link(path), target -> table.links().put(path, target));
    }

    /** Not kept: most of a log is nobody's business, so a capture picks from it. */
    @Override
    public Optional<LogReader> log(String path) {
        return source.log(path);
    }

    private <T> Optional<T> keep(String question, String path, Supplier<Optional<T>> asking, Consumer<T> keeping) {
        // This stays in the table if the read never returns.
        table.faults()
                .put(
                        question + " " + path,
                        new FileTable.Fault(UnreadableException.Kind.FAILED, "reading " + path + " did not end"));
        try {
            Optional<T> answer = asking.get();
            table.faults().remove(question + " " + path);
            answer.ifPresent(keeping);
            return answer;
        } catch (UnreadableException e) {
            table.faults().put(question + " " + path, new FileTable.Fault(e.kind(), e.detail()));
            throw e;
        }
    }
}
