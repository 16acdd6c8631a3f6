package io.gpuinventory.api.arch;

import io.gpuinventory.api.PlainText;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** One thing that an image was compiled for. */
public sealed interface BuildTarget {
    String CUDA_SYNTAX = "((sm|compute)_?[1-9][0-9]{1,2}|[1-9][0-9]?[.][0-9])[af]?([+]ptx)?";
    String GFX_SYNTAX = "(gfx[1-9][0-9]{1,2}[0-9a-f]|gfx[1-9][0-9]?(-[0-9])?-generic)(:(xnack|sramecc)[+-]){0,2}";
    String NAME_SYNTAX = "kepler|maxwell|pascal|volta|turing|ampere|ada|hopper|blackwell";
    /** In lower case. One entry may be a whole list, as TORCH_CUDA_ARCH_LIST and PYTORCH_ROCM_ARCH are. */
    String LIST_SYNTAX = "[;,\\s]*((" + CUDA_SYNTAX + "|" + GFX_SYNTAX + "|" + NAME_SYNTAX + ")([;,\\s]+|$))+";

    /** Which capabilities NVIDIA code serves: by the usual rule, its own alone (a), or its family (f). */
    enum Scope {
        USUAL,
        EXACT,
        FAMILY
    }

    /** @param ptx compiled by the driver when it is loaded; else a cubin */
    record Cuda(Sm sm, Scope scope, boolean ptx) implements BuildTarget {}

    /** A gfx target or a generic one, without its xnack and sramecc modes, which no probe can see. */
    record Rocm(String name) implements BuildTarget {}

    /** Empty unless every word is understood. */
    static Optional<List<BuildTarget>> parse(String list) {
        String text = list.toLowerCase(Locale.ROOT);
        if (!text.matches(LIST_SYNTAX)) {
            return Optional.empty();
        }
        return Optional.of(
                PlainText.entries(text).stream().flatMap(BuildTarget::word).toList());
    }

    private static Stream<BuildTarget> word(String word) {
        if (word.startsWith("gfx")) {
            return Stream.of(new Rocm(word.split(":")[0]));
        }
        if (word.matches(NAME_SYNTAX)) {
            return parse(named(word)).orElseThrow().stream();
        }
        String code = word.replace("+ptx", "");
        Scope scope = code.endsWith("a") ? Scope.EXACT : code.endsWith("f") ? Scope.FAMILY : Scope.USUAL;
        Sm sm = Sm.parse(code.replace("compute", "sm").replaceFirst("[af]$", ""))
                .orElseThrow();
        var target = new Cuda(sm, scope, code.startsWith("compute"));
        return word.endsWith("+ptx") ? Stream.of(target, new Cuda(sm, scope, true)) : Stream.of(target);
    }

    /** As PyTorch's cpp_extension expands them. */
    private static String named(String family) {
        return switch (family) {
            case "kepler" -> "3.5+ptx";
            case "maxwell" -> "5.0;5.2+ptx";
            case "pascal" -> "6.0;6.1+ptx";
            case "volta" -> "7.0+ptx";
            case "turing" -> "7.5+ptx";
            case "ampere" -> "8.0;8.6+ptx";
            case "ada" -> "8.9+ptx";
            case "hopper" -> "9.0+ptx";
            default -> "10.0;10.3;12.0;12.1+ptx";
        };
    }
}
