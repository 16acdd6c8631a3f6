package io.gpuinventory.admin;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.Inspection;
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

    @Mixin
    private ImageOptions images;

    @Override
    public Integer call() {
        List<GpuArch> named = archs.stream()
                .flatMap(list -> PlainText.entries(list).stream())
                .map(name -> GpuArch.parse(name)
                        .orElseThrow(() -> CommandFailure.usage(
                                "--arch takes GPUs' architectures such as sm_90, 9.0 or gfx942, not '"
                                        + PlainText.line(name, 60) + "'")))
                .toList();
        CudaVersion driver = driverCuda == null
                ? RunsWhere.NEW_ENOUGH
                : CudaVersion.parse(driverCuda)
                        .orElseThrow(() -> CommandFailure.usage(
                                "--driver-cuda takes the CUDA version that nvidia-smi shows, such as 12.4"));
        if (check && named.isEmpty()) {
            throw CommandFailure.usage("--check needs --arch");
        }
        if (strict && !check) {
            throw CommandFailure.usage("--strict needs --check");
        }
        Inspection found = inspect();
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

    private Inspection inspect() {
        try (var bar = ProgressBar.of(command)) {
            Inspection found = images.inspector(bar).inspect(source);
            leave(() -> ScanReport.of(found));
            return found;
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
