package io.gpuinventory.image.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Small files in the formats of GPU code, whose payloads are zeros. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is freshly allocated.
public final class Code {
    private Code() {}

    /** A library of one unit, as CUDA 12.8 would build it. */
    public static byte[] cuda(String targets) {
        return library(fatbin(1000, targets));
    }

    public static byte[] library(byte[]... units) {
        return elf(Map.of(".dynstr", "\0libc.so.6\0libcudart.so.12\0".getBytes(UTF_8), ".nv_fatbin", joined(units)));
    }

    /** @param targets such as "sm_80 sm_90a compute_90" */
    public static byte[] fatbin(int payload, String targets) {
        String[] names = targets.split(" ");
        int each = 64 + payload / names.length / 8 * 8;
        ByteBuffer unit = buffer(16 + each * names.length)
                .putInt(0xBA55ED50)
                .putShort((short) 1)
                .putShort((short) 16)
                .putLong((long) each * names.length);
        for (String name : names) {
            int at = unit.position();
            unit.putShort((short)
                            (name.startsWith("compute")
                                    ? 1
                                    : name.startsWith("lto") ? 8 : name.startsWith("sm") ? 2 : 16))
                    .putShort((short) 0x101)
                    .putInt(64)
                    .putLong(each - 64);
            unit.putShort(at + 24, (short) 7)
                    .putShort(at + 26, (short) 8)
                    .putInt(at + 28, Integer.parseInt(name.replaceAll("\\D", "")));
            unit.putLong(at + 40, name.endsWith("a") ? 0x100011 : name.endsWith("f") ? 0x200011 : 0x11)
                    .position(at + each);
        }
        return unit.array();
    }

    public static byte[] bundle(String targets) {
        List<String> ids = Stream.concat(
                        Stream.of("host-x86_64-unknown-linux-gnu-"),
                        Arrays.stream(targets.split(" ")).map("hipv4-amdgcn-amd-amdhsa--"::concat))
                .toList();
        ByteBuffer bundle = buffer(4096 + 64 * ids.size())
                .put("__CLANG_OFFLOAD_BUNDLE__".getBytes(UTF_8))
                .putLong(ids.size());
        for (int i = 0; i < ids.size(); i++) {
            bundle.putLong(4096 + 64L * i)
                    .putLong(64)
                    .putLong(ids.get(i).length())
                    .put(ids.get(i).getBytes(UTF_8));
        }
        return bundle.array();
    }

    public static byte[] compressed(int version, byte[] bundle) {
        byte[] payload = Zstd.compress(bundle);
        int header = version == 1 ? 20 : version == 2 ? 24 : 32;
        ByteBuffer whole = buffer(4096 * (1 + (header + payload.length) / 4096))
                .put("CCOB".getBytes(UTF_8))
                .putShort((short) version)
                .putShort((short) 1);
        return whole.putInt(header + payload.length)
                .position(header)
                .put(payload)
                .array();
    }

    /** With the sections' names and their table last, as a linker leaves them. */
    public static byte[] elf(Map<String, byte[]> sections) {
        var names = new StringBuilder("\0");
        ByteBuffer table = buffer(64 * (sections.size() + 1));
        var body = new ByteArrayOutputStream();
        new TreeMap<>(sections).forEach((name, content) -> {
            table.putInt(names.length())
                    .position(table.position() + 20)
                    .putLong(64 + body.size())
                    .putLong(content.length)
                    .position(table.position() + 24);
            names.append(name).append('\0');
            body.writeBytes(Arrays.copyOf(content, (content.length + 7) / 8 * 8));
        });
        table.position(table.position() + 24).putLong(64 + body.size()).putLong(names.length());
        body.writeBytes(names.toString().getBytes(UTF_8));
        ByteBuffer header = buffer(64)
                .put("\177ELF\2\1".getBytes(UTF_8))
                .putShort(18, (short) 62)
                .putLong(40, 64 + body.size());
        header.putShort(60, (short) (sections.size() + 1)).putShort(62, (short) sections.size());
        return joined(header.array(), body.toByteArray(), table.array());
    }

    public static byte[] zip(String name, byte[] content) {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("README"));
            zip.putNextEntry(new ZipEntry(name));
            zip.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static byte[] joined(byte[]... parts) {
        var all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
