package io.gpuinventory.image.code;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;

/** Reads files one after the other, by what each starts with. Wheels and jars are looked into. */
public final class FileScanner {
    /** Between an archive's path and a path in it. */
    public static final String INSIDE = "!/";

    /** A jar in a jar, as Spring Boot makes them, in a zip. */
    private static final int DEEPEST_ARCHIVE = 3;

    private static final Pattern ARCHIVE = Pattern.compile("(?i).*[.](whl|jar|war|egg|zip)", Pattern.DOTALL);

    private final ScanBudget budget;
    private final Predicate<String> mattersByName;
    private final byte[][] buffers = new byte[DEEPEST_ARCHIVE + 1][LookaheadStream.SIZE];

    /** @param mattersByName paths that are to be reported though they have no code */
    public FileScanner(ScanBudget budget, Predicate<String> mattersByName) {
        this.budget = budget;
        this.mattersByName = mattersByName;
    }

    /** Returns what it finds by what follows the path: "" for the file itself, or "!/" and a path in it. The stream stays open. */
    public Map<String, FileCode> scan(String path, InputStream content) throws IOException {
        var found = new LinkedHashMap<String, FileCode>();
        scan(path, "", new LookaheadStream(content, buffers[0]), 0, found);
        return found;
    }

    /** For a file that the user names, which is an archive whatever its name. Empty if it is nothing that can hold GPU code. */
    public Optional<Map<String, FileCode>> scanNamed(String path, InputStream content) throws IOException {
        var found = new LinkedHashMap<String, FileCode>();
        var in = new LookaheadStream(content, buffers[0]);
        if (in.peekText(2).equals("PK")) {
            archive(path, "", in, 0, found);
            return Optional.of(found);
        }
        boolean elf = in.peekText(4).equals("\177ELF");
        scan(path, "", in, 0, found);
        return elf || !found.isEmpty() ? Optional.of(found) : Optional.empty();
    }

    private void scan(String path, String inside, LookaheadStream in, int depth, Map<String, FileCode> found)
            throws IOException {
        String whole = path + inside;
        if (in.peekText(4).equals("PK\3\4") && ARCHIVE.matcher(whole).matches()) {
            archive(path, inside, in, depth, found);
        } else {
            code(whole, in)
                    .or(() -> Optional.of(FileCode.NONE).filter(none -> mattersByName.test(whole)))
                    .ifPresent(code -> keep(path, inside, code, found));
        }
    }

    private static Optional<FileCode> code(String path, LookaheadStream in) throws IOException {
        String start = in.peekText(6);
        ByteBuffer header = in.peek(ElfSections.ELF_HEADER);
        if (start.startsWith("KPAK")) {
            return Optional.of(FileCode.unread("it is a kpack archive, which we do not read"));
        }
        if (header.limit() >= Long.BYTES && LibraryScanner.startsAUnit(header.getLong(0))) {
            return LibraryScanner.read(in, null);
        }
        // CUDA and ROCm are for 64-bit, little-endian machines.
        if (!start.equals("\177ELF\2\1")) {
            return Optional.empty();
        }
        if (header.limit() < ElfSections.ELF_HEADER) {
            return Optional.of(FileCode.unread("it is cut off"));
        }
        return switch (header.getShort(18)) {
            case KernelFiles.CUDA_MACHINE -> Optional.of(KernelFiles.cubin(in));
            case KernelFiles.AMDGPU_MACHINE ->
                Optional.of(KernelFiles.codeObject(in, path.substring(path.lastIndexOf('/') + 1)));
            default -> LibraryScanner.read(in, ElfSections.of(header));
        };
    }

    private void archive(String path, String inside, LookaheadStream in, int depth, Map<String, FileCode> found)
            throws IOException {
        if (depth == DEEPEST_ARCHIVE) {
            keep(path, inside, FileCode.unread("it is an archive inside " + DEEPEST_ARCHIVE + " others"), found);
            return;
        }
        var tail = new ZipTail(in);
        try (var zip = new ZipArchiveInputStream(tail)) {
            for (ZipArchiveEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                budget.files(1);
                // Wheels and jars use no others. The library's rarer decoders crash on damage, and keep none of our
                // limits.
                if (entry.getMethod() != ZipArchiveEntry.STORED && entry.getMethod() != ZipArchiveEntry.DEFLATED) {
                    throw new IOException("it uses compression method " + entry.getMethod());
                }
                var content = new LookaheadStream(new Counted(zip), buffers[depth + 1]);
                scan(
                        path,
                        inside
                                + INSIDE
                                + entry.getName()
                                        .substring(0, Math.min(entry.getName().length(), ScanBudget.MAX_PATH)),
                        content,
                        depth + 1,
                        found);
                // Read here, so that what it expands to is counted.
                content.advance(Long.MAX_VALUE);
            }
            tail.requireProperEnd();
        } catch (IOException | IllegalArgumentException e) {
            keep(
                    path,
                    inside,
                    FileCode.unread("the archive cannot be read to its end: "
                            + PlainText.line(String.valueOf(e.getMessage()), 100)),
                    found);
        }
    }

    private void keep(String path, String inside, FileCode code, Map<String, FileCode> found) {
        budget.keep(path.length() + inside.length() + code.weight());
        found.put(inside, code);
    }

    /** An entry of an archive, whose faults are that archive's alone. */
    private final class Counted extends InputStream {
        private final InputStream in;

        Counted(InputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            return in.read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length);
            budget.expanded(Math.max(0, count));
            return count;
        }
    }
}
