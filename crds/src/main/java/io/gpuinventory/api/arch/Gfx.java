package io.gpuinventory.api.arch;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An AMD gfx target. What is known of each is in gfx-targets.txt. */
public record Gfx(int major, int minor, int stepping) implements GpuArch {
    private static final Pattern NAME = Pattern.compile("gfx([1-9][0-9]?)([0-9])([0-9a-f])");
    private static final Map<String, DataTable.Row> TARGETS = DataTable.index(Gfx.class, "gfx-targets.txt", "target");

    public static Optional<Gfx> parse(String lowerCase) {
        Matcher name = NAME.matcher(lowerCase);
        return name.matches()
                ? Optional.of(new Gfx(
                        Integer.parseInt(name.group(1)),
                        Integer.parseInt(name.group(2)),
                        Integer.parseInt(name.group(3), 16)))
                : Optional.empty();
    }

    /** From KFD's gfx_target_version, where 90010 is gfx90a. */
    public static Optional<Gfx> ofTargetVersion(long version) {
        var gfx = new Gfx((int) (version / 10000), (int) (version / 100 % 100), (int) (version % 100));
        return version > 0 && version < 1_000_000 ? parse(gfx.toString()).filter(gfx::equals) : Optional.empty();
    }

    @Override
    public Optional<String> family() {
        return major < 9 ? Optional.of("gcn") : column("family");
    }

    @Override
    public List<String> features() {
        return column("features").map(features -> List.of(features.split(" "))).orElse(List.of());
    }

    public boolean known() {
        return major < 9 || TARGETS.containsKey(toString());
    }

    public boolean integrated() {
        return column("apu").isPresent();
    }

    /** An iGPU that is there to drive a display. */
    public boolean smallIntegrated() {
        return column("apu").filter("small"::equals).isPresent();
    }

    /** A target that the table has never seen counts as supported: an old table must not lock out new hardware. */
    public boolean supportedByRocm() {
        return !beforeGfx900() && column("rocm").filter("no"::equals).isEmpty();
    }

    public boolean beforeGfx900() {
        return major < 9;
    }

    /** The HSA_OVERRIDE_GFX_VERSION with which people run it. */
    public Optional<String> override() {
        return column("override");
    }

    /** The target that it then passes for. */
    public Optional<Gfx> overrideTarget() {
        return override().flatMap(version -> parse("gfx" + version.replace(".", "")));
    }

    /** The generic target that covers it, such as gfx11-generic. */
    public Optional<String> generic() {
        return column("generic").map(group -> "gfx" + group + "-generic");
    }

    private Optional<String> column(String name) {
        return Optional.ofNullable(TARGETS.get(toString())).flatMap(row -> row.find(name));
    }

    @Override
    public String toString() {
        return "gfx" + major + minor + Integer.toHexString(stepping);
    }

    @Override
    public <T> T match(Function<Sm, T> nvidia, Function<Gfx, T> amd) {
        return amd.apply(this);
    }
}
