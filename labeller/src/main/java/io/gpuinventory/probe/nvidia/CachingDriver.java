package io.gpuinventory.probe.nvidia;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the driver no more than it must, and for a limited time remembers the answers that are costly to get. */
final class CachingDriver {
    /** cuInit takes time and GPU memory. But it is the only call that shows that the Fabric Manager has died. The InfoROM, which is slow to read, is checked with it. */
    static final Duration CUDA_ANSWERS_LAST = Duration.ofMinutes(3);

    /** Any question powers a sleeping card up. */
    static final Duration ANSWERS_LAST_IN_SLEEP = Duration.ofHours(24);

    /** All that a look learns by waking the GPUs. */
    record Answers(List<DriverFiles.ListedGpu> listed, DriverReplies replies, Duration askedAt) {}

    /** @param state what must be the same for the value to hold */
    private record Memo<T>(Object state, T value, Deadline expiry) {
        Optional<T> valueIn(Object now) {
            return state.equals(now) && !expiry.passed() ? Optional.of(value) : Optional.empty();
        }
    }

    /** @param troubles all that NVML has shown since; see {@link #troubles} */
    private record CudaAnswers(
            Map<String, DriverReplies.Reply> nvmlIdentity,
            Map<String, DriverReplies.Reply> calls,
            Duration askedAt,
            Set<String> troubles) {}

    private final NvidiaDriver driver;
    private final Ticker ticker;
    private @Nullable Memo<CudaAnswers> cuda;
    private @Nullable Memo<Answers> healthy;

    CachingDriver(NvidiaDriver driver, Ticker ticker) {
        this.driver = driver;
        this.ticker = ticker;
    }

    /** What cards that are asleep said when last asked, if all was well and no file has changed since. */
    Optional<Answers> beforeSleep(Object fingerprint) {
        return Optional.ofNullable(healthy).flatMap(memo -> memo.valueIn(fingerprint));
    }

    void wasHealthy(Object fingerprint, Answers answers) {
        healthy = new Memo<>(fingerprint, answers, ticker.in(ANSWERS_LAST_IN_SLEEP));
    }

    /** The answers are dated by the oldest among them. */
    Answers ask(DriverInstallation installed, Object fingerprint, List<DriverFiles.ListedGpu> listed) {
        Memo<CudaAnswers> memo = cuda;
        cuda = null;
        healthy = null;
        Duration now = ticker.now();
        Optional<CudaAnswers> known = Optional.ofNullable(memo).flatMap(kept -> kept.valueIn(fingerprint));
        if (known.isPresent()) {
            DriverReplies replies = driver.ask(installed.request(false));
            if (replies.interruption() != null) {
                return new Answers(listed, replies, now);
            }
            CudaAnswers kept = known.get();
            Set<String> troubles = troubles(replies);
            if (nvmlIdentity(replies).equals(kept.nvmlIdentity()) && troubles.containsAll(kept.troubles())) {
                cuda = new Memo<>(
                        fingerprint,
                        new CudaAnswers(kept.nvmlIdentity(), kept.calls(), kept.askedAt(), troubles),
                        requireNonNull(memo).expiry());
                var calls = new TreeMap<>(replies.calls());
                calls.putAll(kept.calls());
                return new Answers(listed, new DriverReplies(calls, null), kept.askedAt());
            }
        }
        Deadline expiry = ticker.in(CUDA_ANSWERS_LAST);
        DriverReplies replies = driver.ask(installed.request(true));
        // Without NVML, libcuda is all that would notice a fault.
        if (replies.interruption() == null
                && replies.succeeded("nvmlInit")
                && replies.succeeded("cuInit")
                && replies.code("cuDeviceGetCount").orElse(0) == 0) {
            cuda = new Memo<>(
                    fingerprint,
                    new CudaAnswers(
                            nvmlIdentity(replies),
                            select(replies, "cu.*|nvmlDeviceValidateInforom.*"),
                            now,
                            troubles(replies)),
                    expiry);
        }
        return new Answers(listed, replies, now);
    }

    /** The calls that failed, and the GPUs that are sick. When one of them heals libcuda is asked again, since what it said before cannot show a recovery. */
    private static Set<String> troubles(DriverReplies replies) {
        return Stream.concat(
                        select(replies, "nvmlDeviceGet.*").entrySet().stream()
                                .filter(call -> call.getValue().code() != 0
                                        && !DriverErrors.unsupported(
                                                OptionalInt.of(call.getValue().code())))
                                .map(Map.Entry::getKey),
                        NvmlDevice.all(replies).stream()
                                .filter(NvmlDevice::sick)
                                .map(NvmlDevice::at))
                .collect(toSet());
    }

    private static Map<String, DriverReplies.Reply> nvmlIdentity(DriverReplies replies) {
        return select(replies, "nvml(Init|SystemGetDriverVersion|DeviceGet(HandleByIndex|UUID|MigMode)).*");
    }

    private static Map<String, DriverReplies.Reply> select(DriverReplies replies, String keys) {
        Predicate<String> wanted = Pattern.compile(keys).asMatchPredicate();
        return replies.calls().entrySet().stream()
                .filter(call -> wanted.test(call.getKey()))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
