package io.gpuinventory.probe.log;

import io.gpuinventory.facts.LogLine;
import java.util.Optional;

/**
 * Reads one vendor's lines. A workload chooses its own name, which drivers print, so a grammar matches only from a line's
 * start or from its end, and always more than the 15 characters that a name can have.
 */
public interface LogGrammar {
    Optional<LogLine> read(String text);
}
