package io.gpuinventory.admin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.image.verdict.ImageVerdict;
import io.gpuinventory.profile.Affinities;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An inspection, in each of its four forms. */
record InspectionReport(
        String source, Inspection found, Map<GpuArch, ImageCode.ArchVerdict> verdicts, List<String> warnings) {
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Data(
            @Nullable String digest,
            @Nullable String cudaVersion,
            List<String> builtFor,
            Map<String, String> verdicts,
            List<File> files,
            List<String> warnings) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record File(
            String path,
            List<String> targets,
            int units,
            @Nullable String cudaVersion,
            @Nullable String unread) {}

    void print(Screen screen) {
        List<String> builtFor = Architectures.builtFor(found.code());
        screen.line(Stream.concat(
                        Stream.of(Tone.STRONG.of(source)),
                        Stream.ofNullable(found.digest()).map(Tone.FAINT::of))
                .toArray());
        if (!builtFor.isEmpty()) {
            screen.paragraph("Built for " + String.join(" ", builtFor)
                    + found.code().cuda().map(cuda -> ", with CUDA " + cuda).orElse("") + ".");
        }
        screen.line();
        screen.table(
                "ARCH VERDICT WHY",
                verdicts.entrySet().stream()
                        .map(each -> Screen.row(
                                each.getKey(),
                                tone(each.getValue().verdict())
                                        .of(each.getValue().verdict().id()),
                                each.getValue().describe()))
                        .toList());
        printRemedies(screen);
        warnings.forEach(warning -> {
            screen.heading("Warning");
            screen.paragraph(warning);
        });
        if (!found.code().unread().isEmpty()) {
            screen.heading("Not read: " + PlainText.count(found.code().unread().size(), "file"));
            found.code().unread().entrySet().stream()
                    .limit(PlainText.EXAMPLES)
                    .forEach(file -> screen.paragraph(file.getKey() + ": " + file.getValue()));
        }
    }

    /** Once for the architectures that share a verdict and its files. */
    private void printRemedies(Screen screen) {
        var archs = new LinkedHashMap<ImageCode.ArchVerdict, List<String>>();
        verdicts.forEach((arch, judgement) ->
                archs.computeIfAbsent(judgement, absent -> new ArrayList<>()).add(arch.toString()));
        archs.forEach((judgement, names) -> Optional.ofNullable(judgement.remedy())
                .ifPresent(remedy -> {
                    screen.heading(judgement.verdict().id() + " on "
                            + (names.size() == verdicts.size() && names.size() > 1 ? "all" : String.join(" ", names)));
                    judgement.files().stream()
                            .limit(PlainText.EXAMPLES)
                            .forEach(path -> screen.paragraph(path
                                    + Optional.ofNullable(found.files().get(path))
                                            .map(FileCode::targets)
                                            .filter(targets -> !targets.isEmpty())
                                            .map(targets -> " has " + String.join(" ", targets))
                                            .orElse("")));
                    screen.remedy(remedy);
                }));
    }

    String json() {
        var byName = new LinkedHashMap<String, String>();
        verdicts.forEach((arch, judgement) ->
                byName.put(arch.toString(), judgement.verdict().id()));
        return Documents.json(new Data(
                found.digest(),
                found.code().cuda().map(CudaVersion::toString).orElse(null),
                Architectures.builtFor(found.code()),
                byName,
                found.files().entrySet().stream()
                        .map(file -> new File(
                                file.getKey(),
                                file.getValue().targets(),
                                file.getValue().units().stream()
                                        .mapToInt(FileCode.Unit::count)
                                        .sum(),
                                file.getValue().cuda(),
                                file.getValue().unread()))
                        .toList(),
                warnings));
    }

    String profile() {
        String last = source.strip()
                .replaceFirst("@sha.*", "")
                .replaceFirst("^(docker-archive|oci-archive|oci):", "")
                .replaceFirst("/+$", "")
                .replaceFirst(".*/", "")
                .replaceFirst("[:.].*", "");
        String name = LabelValues.from(last.toLowerCase(Locale.ROOT).replace('_', '-'))
                .orElse("my-image");
        var profile = new LinkedHashMap<String, Object>();
        profile.put("apiVersion", HasMetadata.getApiVersion(GpuProfile.class));
        profile.put("kind", HasMetadata.getKind(GpuProfile.class));
        profile.put("metadata", Map.of("name", name));
        profile.put("spec", spec());
        return caveat() + Documents.yaml(profile);
    }

    String affinity() {
        return caveat() + Documents.yaml(Map.of("affinity", Affinities.of(spec())));
    }

    private ProfileSpec spec() {
        ScanReport report = ScanReport.of(found);
        List<String> targets = requireNonNull(report.builtFor());
        if (targets.isEmpty() && !ImageVerdict.NO_GPU_CODE.id().equals(report.verdict())) {
            throw new CommandFailure("cannot tell what " + source + " was built for: " + report.describe());
        }
        return ProfileSpec.ANY.orBuiltFor(targets, report.cudaVersion());
    }

    private String caveat() {
        if (found.code().forEveryGpu().isPresent()) {
            return "# No GPU code was found, so this takes any usable GPU.\n";
        }
        return found.code().conclusive()
                ? ""
                : "# Parts of the image could not be judged, and may run on more GPUs than these.\n";
    }

    private static Tone tone(ImageVerdict verdict) {
        return switch (verdict) {
            case HAS_CODE -> Tone.GOOD;
            case JIT, PARTIAL -> Tone.WARY;
            case CANNOT_RUN -> Tone.BAD;
            case UNKNOWN, NO_GPU_CODE -> Tone.NOTE;
        };
    }
}
