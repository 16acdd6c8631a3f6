package io.gpuinventory.probe.log;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A record that the kernel itself wrote: {@code priority,sequence,microseconds,flags[,more];text}. */
public record LogRecord(long sequence, long micros, String text) {
    /** A priority from 8 on has a facility, and the kernel gives one to whatever user space writes. */
    private static final Pattern HEAD = Pattern.compile("[0-7],([0-9]{1,18}),([0-9]{1,18}),[^;]*;");

    public static Optional<LogRecord> parse(String line) {
        Matcher head = HEAD.matcher(line);
        return head.lookingAt()
                ? Optional.of(new LogRecord(
                        Long.parseLong(head.group(1)),
                        Long.parseLong(head.group(2)),
                        line.substring(head.end()).stripTrailing()))
                : Optional.empty();
    }

    public String line() {
        return "4," + sequence + "," + micros + ",-;" + text + "\n";
    }
}
