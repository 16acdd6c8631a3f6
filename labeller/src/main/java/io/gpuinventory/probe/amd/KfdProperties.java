package io.gpuinventory.probe.amd;

import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A KFD properties file: lines of a key and an unsigned 64-bit decimal. Keys come and go between kernels. */
record KfdProperties(String path, Map<String, String> values) {

    static Optional<KfdProperties> read(HostFiles files, String path) {
        return files.text(path).map(text -> {
            var values = new HashMap<String, String>();
            text.lines().map(String::strip).forEach(line -> {
                int space = line.indexOf(' ');
                if (space > 0) {
                    values.put(
                            line.substring(0, space), line.substring(space + 1).strip());
                }
            });
            return new KfdProperties(path, values);
        });
    }

    /** The 64 bits of the value; empty where the key is absent. */
    Optional<Long> bits(String key) {
        try {
            return Optional.ofNullable(values.get(key)).map(Long::parseUnsignedLong);
        } catch (NumberFormatException e) {
            throw UnreadableException.malformed(path, "has no number for " + key);
        }
    }

    long required(String key) {
        return bits(key).orElseThrow(() -> UnreadableException.malformed(path, "lacks " + key));
    }

    /** A count or a rate. The kernel writes 0 for one that it does not know. */
    Optional<Long> figure(String key) {
        return bits(key).filter(value -> value > 0 && value < 1 << 20);
    }
}
