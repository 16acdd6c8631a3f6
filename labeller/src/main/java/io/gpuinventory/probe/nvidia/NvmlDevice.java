package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Details;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What NVML said of the GPU at one index. */
record NvmlDevice(DriverReplies replies, String at) {
    private static final int NOT_FOUND = 6;
    private static final String MIG_HANDLE = "nvmlDeviceGetMigDeviceHandleByIndex";
    private static final int MIG_ATTRIBUTES = 9;
    private static final int NO_PERMISSION = 4;
    private static final Pattern MIG_PROFILE = Pattern.compile("MIG ([0-9a-z.+-]{1,24})$");
    static final String HANDLE = "nvmlDeviceGetHandleByIndex";
    static final String REMAPPED_ROWS = "nvmlDeviceGetRemappedRows";

    /** NVML can answer the others from its own memory. */
    private static final Set<String> CALLS_THAT_REACH_THE_GPU =
            Set.of("nvmlDeviceGetMemoryInfo_v2", "nvmlDeviceGetMemoryInfo", "nvmlDeviceGetMigMode", REMAPPED_ROWS);

    /** Beside the MIG mode, these are what fails in nvidia-smi's rows of ERR!. */
    private static final Set<String> TELLING_CALLS = Set.of(
            "nvmlDeviceGetName",
            "nvmlDeviceGetTotalEccErrors",
            REMAPPED_ROWS,
            "nvmlDeviceGetRetiredPagesPendingStatus");

    static List<NvmlDevice> all(DriverReplies replies) {
        return IntStream.iterate(0, index -> replies.code(HANDLE + "/" + index).isPresent(), index -> index + 1)
                .mapToObj(index -> new NvmlDevice(replies, "/" + index))
                .toList();
    }

    Optional<PciAddress> address() {
        return Stream.of(1, 2)
                .flatMap(word -> replies.word("nvmlDeviceGetPciInfo" + at, word).flatMap(PciAddress::parse).stream())
                .findFirst();
    }

    Optional<String> uuid() {
        return text("nvmlDeviceGetUUID");
    }

    Optional<String> text(String call) {
        return replies.text(call + at).flatMap(DriverText::clean);
    }

    Optional<Long> number(String call, int word) {
        return replies.number(call + at, word);
    }

    /** For a call whose answer is a flag or a count. */
    Optional<Boolean> isSet(String call) {
        return number(call, 0).map(value -> value != 0);
    }

    Optional<Long> field(int id) {
        return replies.number("nvmlDeviceGetFieldValues" + at + "/" + id);
    }

    Optional<RecoveryAction> recoveryAction() {
        return field(230).map(RecoveryAction::new);
    }

    NvLinks links() {
        return new NvLinks(this);
    }

    boolean migEnabled() {
        return replies.number("nvmlDeviceGetMigMode" + at).orElse(0L) == 1;
    }

    /** The loss of the GPU, whichever call tells of it; else why nothing can be said of it. Any other error costs a field. */
    Optional<Symptom> failure() {
        List<Symptom> errors = errors(call -> true);
        Optional<Symptom> loss = errors.stream()
                .filter(error -> error.reason() == Reason.GPU_LOST)
                .findFirst();
        if (loss.isPresent()) {
            return loss;
        }
        if (address().isEmpty() && uuid().isEmpty()) {
            return errors.stream().findFirst();
        }

        return errors(CALLS_THAT_REACH_THE_GPU::contains).stream()
                .filter(error -> !reached() && error.reason() == Reason.PROBE_FAILED)
                .findFirst();
    }

    /** Whether it still answers, but fails as a GPU with dead firmware does. One odd call is no sign of that. */
    boolean erring() {
        return unexplained("nvmlDeviceGetMigMode")
                || TELLING_CALLS.stream().filter(this::unexplained).count() > 1;
    }

    /** Whether NVML shows anything that could make cuInit fail. */
    boolean sick() {
        return failure().isPresent()
                || recoveryAction().filter(RecoveryAction::condemns).isPresent();
    }

    /** Whether the probe ran to its end and no call about this GPU failed. NVML answers some from a cache, so no single answer proves that it works. */
    boolean answeredCleanly() {
        return replies.interruption() == null
                && errors(call -> true).isEmpty()
                && ((reached() && replies.succeeded("nvmlDeviceGetName" + at)) || onNoBus())
                && DriverErrors.cudaSound(this);
    }

    private boolean unexplained(String call) {
        OptionalInt code = replies.code(call + at);
        return code.isPresent()
                && isError(call, code.getAsInt())
                && DriverErrors.ofNvml(call, code.getAsInt(), replies).reason() == Reason.PROBE_FAILED;
    }

    /** Its own sources that have answered. To say that a call is not supported is an answer of a working GPU. */
    Set<Source> heard() {
        Set<Source> heard = EnumSet.noneOf(Source.class);
        if (answeredCleanly()) {
            heard.add(Source.NVML_DEVICE);
        }
        if (migEnabled()
                ? slots().anyMatch(slot -> replies.succeeded(MIG_HANDLE + slot))
                : replies.succeeded("nvmlDeviceGetMigMode" + at)) {
            heard.add(Source.MIG);
        }
        return heard;
    }

    private boolean reached() {
        return CALLS_THAT_REACH_THE_GPU.stream().anyMatch(call -> replies.succeeded(call + at));
    }

    /** A Jetson's GPU supports none of the calls that would reach it. */
    private boolean onNoBus() {
        return hasNoMemoryFigure() && address().isEmpty();
    }

    /** In the order of the calls' names. */
    private List<Symptom> errors(Predicate<String> calls) {
        return replies.calls().entrySet().stream()
                .filter(call -> isError(call.getKey(), call.getValue().code()))
                .sorted(Map.Entry.comparingByKey())
                .flatMap(call -> {
                    String name = call.getKey().split("/", 2)[0];
                    boolean ours = name.startsWith("nvmlDevice") && (call.getKey() + "/").startsWith(name + at + "/");
                    return ours && calls.test(name)
                            ? Stream.of(
                                    DriverErrors.ofNvml(name, call.getValue().code(), replies))
                            : Stream.empty();
                })
                .toList();
    }

    /** A working GPU may lack a call, keep its health from an ordinary user, or report a corrupt InfoROM. */
    private static boolean isError(String call, int code) {
        return code != 0
                && code != NvmlHealth.CORRUPTED_INFOROM
                && !DriverErrors.unsupported(OptionalInt.of(code))
                && !(code == NO_PERMISSION
                        && call.matches(
                                "nvmlDevice(Validate|Get(Field|Sram|Repair|Unrepairable|Retired|TotalEcc|Serial)).*"));
    }

    void describe(GpuDraft gpu) {
        uuid().ifPresent(uuid -> gpu.uuid = uuid);
        text("nvmlDeviceGetName").ifPresent(name -> gpu.product = name);
        if (gpu.deviceId == null) {
            gpu.deviceId = replies.number("nvmlDeviceGetPciInfo" + at)
                    .filter(id -> id > 0)
                    .map(id -> HexFormat.of().toHexDigits(id.shortValue()))
                    .orElse(null);
        }
        String capability = "nvmlDeviceGetCudaComputeCapability" + at;
        gpu.arch = replies.number(capability, 0)
                .flatMap(major -> replies.number(capability, 1).flatMap(minor -> Sm.of(major, minor)))
                .orElse(null);
        describeMemory(gpu);
        describeMig(gpu);
        gpu.interconnect = links().interconnect();
        gpu.serial = text("nvmlDeviceGetSerial")
                .filter(serial -> !serial.matches("0+"))
                .orElse(null);
        gpu.vbios = text("nvmlDeviceGetVbiosVersion").orElse(null);
        failure().ifPresent(gpu.symptoms::add);
    }

    /** Shared-memory SoCs have no figure of their own; after any other failure libcuda's smaller one would mislead. */
    boolean hasNoMemoryFigure() {
        return DriverErrors.unsupported(replies.code("nvmlDeviceGetMemoryInfo" + at));
    }

    private void describeMemory(GpuDraft gpu) {
        String call = (replies.succeeded("nvmlDeviceGetMemoryInfo_v2" + at)
                        ? "nvmlDeviceGetMemoryInfo_v2"
                        : "nvmlDeviceGetMemoryInfo")
                + at;
        Long reserved = replies.number(call, 2)
                .map(bytes -> (bytes + MemorySize.MIB - 1) / MemorySize.MIB * MemorySize.MIB)
                .orElse(null);
        gpu.memory = replies.number(call, 0)
                .filter(total -> total > 0)
                .map(total -> new GpuMemory(total, reserved, false, null))
                .orElse(null);
        gpu.freeBytes = replies.number(call, 1).orElse(null);
    }

    private void describeMig(GpuDraft gpu) {
        if (!migEnabled()) {
            boolean certain = replies.succeeded("nvmlDeviceGetMigMode" + at)
                    || DriverErrors.unsupported(replies.code("nvmlDeviceGetMigMode" + at));
            gpu.partitioning = certain ? Gpu.WHOLE : null;
            return;
        }
        gpu.partitioning = Gpu.MIG;
        List<String> filled = filledSlots();
        filled.forEach(slot -> replies.text("nvmlDeviceGetUUID" + slot)
                .flatMap(DriverText::clean)
                .ifPresent(gpu.migUuids::add));
        // A reader without privilege is shown empty slots too, and is refused the parent's memory.
        if (filled.isEmpty() && replies.code(MIG_HANDLE + at + "/0").isPresent() && gpu.memory != null) {
            gpu.symptoms.add(new Symptom(
                    Reason.MIG_UNCONFIGURED,
                    "MIG is on, and the GPU has no instances, so there is nothing to give a pod."));
        } else if (filled.stream().allMatch(slot -> profile(slot).isPresent())) {
            gpu.partitions = filled.stream()
                    .collect(groupingBy(slot -> profile(slot).orElseThrow(), TreeMap::new, toList()))
                    .entrySet()
                    .stream()
                    .map(same -> new Partition(same.getKey(), same.getValue().size(), smallest(same.getValue())))
                    .toList();
        }
    }

    private Stream<String> slots() {
        return Stream.iterate(0, slot -> slot + 1)
                .map(slot -> at + "/" + slot)
                .takeWhile(slot -> replies.code(MIG_HANDLE + slot).isPresent());
    }

    private List<String> filledSlots() {
        return slots().filter(slot -> replies.code(MIG_HANDLE + slot).orElse(0) != NOT_FOUND)
                .toList();
    }

    Details details(@Nullable String machine, @Nullable Integer pciClass) {
        List<Details.MigInstance> instances = filledSlots().stream()
                .flatMap(slot ->
                        profile(slot).map(profile -> new Details.MigInstance(profile, attributes(slot))).stream())
                .toList();
        return new Details.Nvidia(machine, pciClass, replies.succeeded("nvmlDeviceGetMigMode" + at), instances);
    }

    private List<Long> attributes(String slot) {
        return IntStream.range(0, MIG_ATTRIBUTES)
                .mapToObj(index -> replies.number("nvmlDeviceGetAttributes" + slot, index))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    private Optional<String> profile(String slot) {
        return replies.text("nvmlDeviceGetName" + slot)
                .map(name -> MIG_PROFILE.matcher(name.strip()))
                .filter(Matcher::find)
                .map(found -> found.group(1));
    }

    private @Nullable Long smallest(List<String> slots) {
        long mib = slots.stream()
                .mapToLong(
                        slot -> replies.number("nvmlDeviceGetAttributes" + slot).orElse(0L))
                .min()
                .orElse(0);
        return mib > 0 && mib < 1L << 30 ? mib * MemorySize.MIB : null;
    }
}
