package io.gpuinventory.image.code;

import io.gpuinventory.api.arch.Sm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ELF files that are GPU code themselves: NVIDIA's cubins and AMD's code objects. */
final class KernelFiles {
    static final int CUDA_MACHINE = 190;
    static final int AMDGPU_MACHINE = 224;

    private static final int LARGEST_CUBIN = 16 << 20;
    private static final Pattern TRIPLE =
            Pattern.compile("amdgcn-amd-amdhsa-+" + OffloadBundles.TARGET.pattern() + "(?s:.)");
    private static final int LONGEST_TRIPLE = 64;

    /** The record of .nv.compat that says the code is for exactly one architecture. */
    private static final int EXACT_RECORD = 0x0001_0902;

    private KernelFiles() {}

    static FileCode cubin(LookaheadStream in) throws IOException {
        ByteBuffer header = in.peek(ElfSections.ELF_HEADER);
        int flags = header.getInt(48);
        boolean newer = header.get(8) >= 8;
        ElfSections table = ElfSections.of(header);
        ByteBuffer whole = ByteBuffer.wrap(in.readNBytes(newer ? LARGEST_CUBIN : ElfSections.ELF_HEADER))
                .order(ByteOrder.LITTLE_ENDIAN);
        if (newer && (table.end() < 0 || table.end() > whole.limit())) {
            return FileCode.unread("the cubin is cut off, or larger than 16 MiB");
        }
        boolean exact = newer
                ? table.named(".nv.compat", whole)
                        .filter(compat -> hasExactRecord(whole, compat))
                        .isPresent()
                : (flags & 0x800) != 0;
        int level = (newer ? flags >> 8 : flags) & 0xff;
        return Sm.of(level / 10, level % 10)
                .map(sm -> FileCode.kernel(sm + (exact ? "a" : "")))
                .orElse(FileCode.unread("the cubin names no architecture"));
    }

    /** Its metadata names the target. An old one does not, but its file's name mostly does. */
    static FileCode codeObject(LookaheadStream in, String name) throws IOException {
        do {
            Matcher triple = TRIPLE.matcher(in.peekText(LookaheadStream.SIZE));
            if (triple.find()) {
                return FileCode.kernel(triple.group(1));
            }
        } while (in.advance(LookaheadStream.SIZE - LONGEST_TRIPLE));
        Matcher named = OffloadBundles.TARGET.matcher(name);
        return named.find() ? FileCode.kernel(named.group(1)) : FileCode.unread("the code object names no target");
    }

    private static boolean hasExactRecord(ByteBuffer file, ElfSections.Section compat) {
        for (long at = compat.offset();
                at >= 0 && at - compat.offset() < compat.size() && at <= file.limit() - Integer.BYTES;
                at += Integer.BYTES) {
            if (file.getInt((int) at) == EXACT_RECORD) {
                return true;
            }
        }
        return false;
    }
}
