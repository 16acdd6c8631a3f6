package io.gpuinventory.image.code;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.hardware.RunsWhere;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** NVIDIA's fat binaries. The headers give every target, so no payload is decompressed. */
final class FatBinaries {
    /** The magic number, version 1, and a header of 16 bytes. */
    static final long START = 0x0010_0001_BA55_ED50L;

    private static final int HEADER = 16;
    private static final int ENTRY = 48;
    private static final short ENTRY_VERSION = 0x101;
    private static final int LONGEST_ENTRY_HEADER = 1 << 20;
    private static final int PTX = 1;
    private static final int CUBIN = 2;
    private static final int LTO = 8;
    private static final long EXACT = 0x100000;
    private static final long FAMILY = 0x200000;

    private FatBinaries() {}

    /** Returns false, and has not moved, where the magic number is there by chance. */
    static boolean read(LookaheadStream in, CodeUnits units) throws IOException {
        long offset = in.position();
        ByteBuffer start = in.peek(HEADER + ENTRY);
        if (start.limit() < HEADER + ENTRY) {
            units.unread("a fat binary in it is cut off");
            return false;
        }
        long length = start.getLong(8);
        if (length == 0 || start.getShort(HEADER + 2) != ENTRY_VERSION) {
            // Another version of an entry shows in its second byte alone.
            if (length > 0 && start.get(HEADER + 3) >= 1 && start.get(HEADER + 3) <= 9 && start.get(HEADER + 1) == 0) {
                units.unread("a fat binary in it is of a format that is newer than we know");
            }
            return false;
        }
        in.advance(HEADER);
        Set<String> targets = new HashSet<>();
        CudaVersion cuda = null;
        long left = length;
        do {
            ByteBuffer entry = in.peek(ENTRY);
            long size = sizeOf(entry);
            if (size < 0 || size > left) {
                units.unread("a fat binary in it is damaged or cut off");
                return true;
            }
            int kind = entry.getShort(0);
            Optional<String> target = target(entry, kind == PTX);
            if ((kind == PTX || kind == CUBIN) && target.isPresent()) {
                targets.add(target.get());
                // Up to sm_90, CUDA 12 writes cubins of version 1.7, and CUDA 13 of 1.8. For later GPUs both write 1.8.
                if (kind == CUBIN && entry.getInt(28) <= 90 && entry.getShort(26) == 1 && entry.getShort(24) == 8) {
                    units.hasCubinOfCuda13();
                }
                cuda = kind == PTX
                        ? writtenBy(entry.getShort(26), entry.getShort(24)).orElse(cuda)
                        : cuda;
            } else if (kind != LTO) {
                units.unread("a fat binary in it has code of a kind that we do not know");
            }
            left -= size;
            if (!in.advance(size)) {
                units.unread("a fat binary in it is cut off");
                return true;
            }
        } while (left > 0);
        units.add(offset, targets, length, cuda);
        return true;
    }

    /** Negative for what is no entry. */
    private static long sizeOf(ByteBuffer entry) {
        boolean sound = entry.limit() == ENTRY
                && entry.getShort(2) == ENTRY_VERSION
                && entry.getInt(4) >= ENTRY
                && entry.getInt(4) <= LONGEST_ENTRY_HEADER
                && entry.getLong(8) >= 0;
        return sound ? entry.getInt(4) + entry.getLong(8) : -1;
    }

    private static Optional<String> target(ByteBuffer entry, boolean ptx) {
        int level = entry.getInt(28);
        long flags = entry.getLong(40);
        BuildTarget.Scope scope = (flags & EXACT) != 0
                ? BuildTarget.Scope.EXACT
                : (flags & FAMILY) != 0 ? BuildTarget.Scope.FAMILY : BuildTarget.Scope.USUAL;
        return Sm.of(level / 10, level % 10)
                .map(sm ->
                        RunsWhere.nameOf(new BuildTarget.Cuda(sm, scope, ptx)).intern());
    }

    /** The first CUDA with a version of PTX, from the release notes in NVIDIA's PTX guide. 12.6 brought none of its own. */
    private static Optional<CudaVersion> writtenBy(int major, int minor) {
        if (major == 6) {
            return CudaVersion.parse(minor < 3 ? "9." + minor : "10." + (minor - 3));
        }
        return major < 7
                ? Optional.empty()
                : CudaVersion.parse((major + 4) + "." + (major == 8 && minor > 5 ? minor + 1 : minor));
    }
}
