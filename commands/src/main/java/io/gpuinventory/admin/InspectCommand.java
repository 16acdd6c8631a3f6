package io.gpuinventory.admin;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.ProgressBar;
import io.gpuinventory.terminal.Screen;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "inspect",
        description = "Say which GPUs an image has code for. It runs and unpacks nothing, and needs no cluster.")
public final class InspectCommand implements Callable<Integer> {
    enum InspectFormat {
        TABLE,
        JSON,
        PROFILE,
        AFFINITY
    }

    @Spec
    private CommandSpec command;

    @Parameters(
            paramLabel = "SOURCE",
            description =
                    "An image's name, docker-archive:FILE, oci-archive:FILE, oci:DIR, a folder, library, wheel or jar, or - for an archive on the standard input.")
    private String source;

    @Option(
            names = "--arch",
            paramLabel = "LIST",
            description = "The architectures to judge for, such as sm_90,gfx942. Default: the common ones.")
    private List<String> archs = new ArrayList<>();

    @Option(
            names = "--driver-cuda",
            paramLabel = "VERSION",
            description = "The newest CUDA that the driver supports. Default: new enough.")
    private @Nullable String driverCuda;

    @Option(names = "--check", description = "Exit 1 if an architecture of --arch is CannotRun.")
    private boolean check;

    @Option(names = "--strict", description = "With --check: Partial and Unknown fail too.")
    private boolean strict;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json, profile or affinity.")
    private InspectFormat format = InspectFormat.TABLE;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write a short result or failure there, as a scan Job does for the operator.")
    private @Nullable Path report;

    @Option(
            names = "--unless-digest",
            paramLabel = "DIGEST",
            description = "Read nothing, and exit 0, if the image's name still resolves to this digest.")
    private @Nullable String knownDigest;

    @Mixin
    private ImageOptions images;

    @Override
    public Integer call() {
        List<GpuArch> named = HardwareFlags.archs(archs);
        CudaVersion driver = HardwareFlags.driver(driverCuda).orElse(RunsWhere.NEW_ENOUGH);
        if (check && named.isEmpty()) {
            throw CommandFailure.usage("--check needs --arch");
        }
        if (strict && !check) {
            throw CommandFailure.usage("--strict needs --check");
        }
        if (knownDigest != null && (check || format != InspectFormat.TABLE)) {
            throw CommandFailure.usage("--unless-digest may give no answer, so it cannot go with --check or --output");
        }
        Inspection found = inspect().orElse(null);
        if (found == null) {
            Screen.of(command).line("The image has not changed.");
            return 0;
        }
        var verdicts = new LinkedHashMap<GpuArch, ImageCode.ArchVerdict>();
        (named.isEmpty() ? Architectures.COMMON : named)
                .forEach(arch -> verdicts.put(arch, found.code().judge(arch, driver)));
        var result = new InspectionReport(
                source, found, verdicts, found.code().warning(driver).stream().toList());
        PrintWriter out = command.commandLine().getOut();
        switch (format) {
            case TABLE -> result.print(Screen.of(command));
            case JSON -> out.print(result.json());
            case PROFILE -> out.print(result.profile());
            case AFFINITY -> out.print(result.affinity());
        }
        out.flush();
        return check && verdicts.values().stream().anyMatch(this::fails) ? 1 : 0;
    }

    private boolean fails(ImageCode.ArchVerdict judgement) {
        return switch (judgement.verdict()) {
            case CANNOT_RUN -> true;
            case PARTIAL, UNKNOWN -> strict;
            case HAS_CODE, JIT, NO_GPU_CODE -> false;
        };
    }

    /** Empty if the image still has the known digest. */
    private Optional<Inspection> inspect() {
        try (var bar = ProgressBar.of(command)) {
            Inspector inspector = images.inspector(bar);
            if (knownDigest != null && inspector.resolve(source).equalsIgnoreCase(knownDigest.strip())) {
                leave(() -> ScanReport.UNCHANGED);
                return Optional.empty();
            }
            Inspection found = inspector.inspect(source);
            leave(() -> ScanReport.of(found));
            return Optional.of(found);
        } catch (ImageFailure e) {
            leave(() -> ScanReport.failed(e.kind().id(), String.valueOf(e.getMessage())));
            throw new CommandFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private void leave(Supplier<ScanReport> result) {
        if (report != null) {
            try {
                Files.write(report, new ObjectMapper().writeValueAsBytes(result.get()));
            } catch (IOException e) {
                throw new CommandFailure("cannot write the report to " + report + ": " + e, e);
            }
        }
    }
}
