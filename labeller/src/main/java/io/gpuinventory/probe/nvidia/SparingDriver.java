package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Asks the driver no more than it must, and for a limited time remembers the answers that are costly to get. */
final class SparingDriver {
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

    private record CudaAnswers(
            Map<String, DriverReplies.Reply> nvmlIdentity, Map<String, DriverReplies.Reply> calls, Duration askedAt) {}

    private final NvidiaDriver driver;
    private final Ticker ticker;
    private @Nullable Memo<CudaAnswers> cuda;
    private @Nullable Memo<Answers> healthy;

    SparingDriver(NvidiaDriver driver, Ticker ticker) {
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
            if (nvmlIdentity(replies).equals(known.get().nvmlIdentity())) {
                cuda = allWell(replies) ? memo : null;
                var calls = new TreeMap<>(replies.calls());
                calls.putAll(known.get().calls());
                return new Answers(
                        listed, new DriverReplies(calls, null), known.get().askedAt());
            }
        }
        Deadline expiry = ticker.in(CUDA_ANSWERS_LAST);
        DriverReplies replies = driver.ask(installed.request(true));
        // Without NVML, libcuda is all that would notice a fault.
        if (replies.interruption() == null
                && replies.succeeded("nvmlInit")
                && replies.succeeded("cuInit")
                && replies.code("cuDeviceGetCount").orElse(0) == 0
                && allWell(replies)) {
            cuda = new Memo<>(
                    fingerprint,
                    new CudaAnswers(nvmlIdentity(replies), select(replies, "cu.*|nvmlDeviceValidateInforom.*"), now),
                    expiry);
        }
        return new Answers(listed, replies, now);
    }

    /** What libcuda said before or during a fault cannot show that the fault is over. */
    private static boolean allWell(DriverReplies replies) {
        return NvmlDevice.all(replies).stream().noneMatch(device -> device.sick() || device.erring());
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
