package io.gpuinventory.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.admin.InspectCommand;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageSpec;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.scan.ScanResults;
import io.gpuinventory.scan.StoredImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import picocli.CommandLine;

/** A made-up image whose one library has code for sm_90 alone. The real inspect reads it. */
final class SampleImage {
    static final String REGISTRY = "registry.example";
    static final String NAME = REGISTRY + "/sample-llm:1";

    private SampleImage() {}

    /** The demo has no kubelet to run a scan Job, so this runs the Job's command and stores its answer. */
    static void scanInto(KubernetesClient client) throws IOException {
        Reference reference = Reference.parse(NAME).orElseThrow();
        GpuImage image = Resources.named(new GpuImage(), StoredImage.nameFor(reference));
        image.setSpec(new GpuImageSpec(reference.toString(), SamplePod.NAMESPACE));
        image = client.resource(image).create();
        StoredImage stored = StoredImage.of(image).orElseThrow();
        Instant now = Instant.now();
        image.setStatus(ScanResults.ended(stored.with(ScanResults.started(stored, now)), scan(), now));
        client.resource(image).updateStatus();
    }

    private static ScanReport scan() throws IOException {
        Path archive = Files.createTempFile("gpu-inventory-", ".tar");
        Path report = Files.createTempFile("gpu-inventory-", ".json");
        try {
            Files.write(archive, dockerArchive());
            new CommandLine(new InspectCommand())
                    .setOut(new PrintWriter(Writer.nullWriter()))
                    .execute("docker-archive:" + archive, "--cache-dir=none", "--report=" + report);
            return ScanReport.parse(Files.readString(report)).orElseThrow();
        } finally {
            Files.delete(archive);
            Files.delete(report);
        }
    }

    private static byte[] dockerArchive() throws IOException {
        byte[] layer = tar(Map.of("app/libkernels.so", fatBinary()));
        var json = new ObjectMapper();
        return tar(Map.of(
                "layer.tar", layer,
                "config.json",
                        json.writeValueAsBytes(Map.of(
                                "os",
                                "linux",
                                "architecture",
                                "amd64",
                                "rootfs",
                                Map.of("diff_ids", List.of(Digest.of(layer).toString())))),
                "manifest.json",
                        json.writeValueAsBytes(
                                List.of(Map.of("Config", "config.json", "Layers", List.of("layer.tar"))))));
    }

    /** The headers of a fat binary and of its one cubin, with zeros for the code. */
    private static byte[] fatBinary() {
        var bytes = new byte[16 + 128];
        ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0xBA55ED50)
                .putShort((short) 1) // The format's version.
                .putShort((short) 16) // The length of this header.
                .putLong(128) // The length of what follows.
                .putShort((short) 2) // A cubin.
                .putShort((short) 0x101)
                .putInt(64) // The length of its header.
                .putLong(64) // The length of its code.
                .putInt(16 + 28, 90);
        return bytes;
    }

    private static byte[] tar(Map<String, byte[]> files) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().length);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }
}
