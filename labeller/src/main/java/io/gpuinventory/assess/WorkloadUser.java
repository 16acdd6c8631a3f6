package io.gpuinventory.assess;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.host.FileInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The user for whom access to AMD's device files is judged. */
public record WorkloadUser(long uid, List<Long> gids) {
    private static final Pattern TEXT = Pattern.compile("[0-9]{1,10}:[0-9]{1,10}(,[0-9]{1,10}){0,255}");
    private static final int READ_WRITE = 6;

    /** Reads UID:GID[,GID...]. */
    public static Optional<WorkloadUser> parse(String text) {
        String tight = text.strip().replaceAll(" *([:,]) *", "$1");
        if (!TEXT.matcher(tight).matches()) {
            return Optional.empty();
        }
        List<Long> ids = Arrays.stream(tight.split("[:,]")).map(Long::valueOf).toList();
        return Optional.of(new WorkloadUser(ids.get(0), ids.subList(1, ids.size())));
    }

    /** The kernel's rule: root passes; else the owner's bits, else the group's, else the others'. */
    public boolean canOpen(FileInfo device) {
        int shift = uid == device.uid() ? 6 : gids.contains(device.gid()) ? 3 : 0;
        return uid == 0 || readWrite(device.mode() >> shift);
    }

    static boolean readWrite(int bits) {
        return (bits & READ_WRITE) == READ_WRITE;
    }

    @Override
    public String toString() {
        return uid + ":" + gids.stream().map(String::valueOf).collect(joining(","));
    }
}
