package io.gpuinventory.api.labels;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Labels as sorted key=value lines, which is how probe prints them and Node Feature Discovery reads them. */
public final class LabelLines {
    private LabelLines() {}

    public static List<String> of(Map<String, String> own, Collection<Map<String, String>> peers) {
        return Stream.concat(Stream.of(own), peers.stream())
                .flatMap(labels -> labels.entrySet().stream())
                .map(label -> label.getKey() + "=" + label.getValue())
                .sorted()
                .toList();
    }
}
