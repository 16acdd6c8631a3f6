package io.gpuinventory.controller;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** The keys that wait to be reconciled, with a lane for each controller so that none can crowd another out. */
final class WorkQueue {
    /** A lane that is closed is asked again this often. */
    private static final Duration WHILE_CLOSED = Duration.ofMillis(50);

    record Work(Lane lane, String key, Duration started) {}

    private record Timer(Duration due, String key) {}

    private final Ticker ticker;
    private final List<Lane> lanes = new ArrayList<>();

    WorkQueue(Ticker ticker) {
        this.ticker = ticker;
    }

    /** @param open its keys wait while this says no */
    synchronized Lane lane(Controller.Settings settings, BooleanSupplier open) {
        var lane = new Lane(settings, open);
        lanes.add(lane);
        return lane;
    }

    /** The next key that may run now. It is the caller's until {@link #done}. */
    synchronized Optional<Work> poll() {
        lanes.forEach(Lane::fireTimers);
        for (Lane lane : lanes) {
            Optional<Work> work = lane.mayRun() ? lane.next() : Optional.empty();
            if (work.isPresent()) {
                return work;
            }
        }
        return Optional.empty();
    }

    synchronized Work take() throws InterruptedException {
        while (true) {
            Optional<Work> work = poll();
            if (work.isPresent()) {
                return work.get();
            }
            Duration rest = lanes.stream()
                    .flatMap(lane -> lane.untilNextLook().stream())
                    .min(Comparator.naturalOrder())
                    .orElse(Duration.ofMinutes(1));
            wait(Math.max(1, rest.toMillis()));
        }
    }

    /** @param retry when to try again; empty for a key that is up to date */
    synchronized void done(Work work, Optional<Duration> retry) {
        work.lane().finish(work, retry);
        notifyAll();
    }

    /** Whether every key is up to date. */
    synchronized boolean isEmpty() {
        return lanes.stream().allMatch(lane -> lane.staleSince.isEmpty());
    }

    /** Of each lane that is open, the key that has waited longest, if it has for longer than this. */
    synchronized Map<String, String> waitingLongerThan(Duration limit) {
        var overdue = new TreeMap<String, String>();
        lanes.forEach(lane -> lane.staleSince.entrySet().stream()
                .findFirst()
                .filter(oldest ->
                        ticker.now().minus(oldest.getValue()).compareTo(limit) > 0 && lane.open.getAsBoolean())
                .ifPresent(oldest -> overdue.put(lane.settings.kind(), oldest.getKey())));
        return overdue;
    }

    synchronized void report(Metrics metrics) {
        for (Lane lane : lanes) {
            String kind = lane.settings.kind();
            metrics.gauge("queue_depth", "Objects that wait to be reconciled.", lane.staleSince.size(), "kind", kind);
            metrics.counter("reconciles", "Times that one object was reconciled.", (double) lane.runs, "kind", kind);
            metrics.counter(
                    "reconcile_seconds",
                    "The time that those took, with their writes.",
                    lane.spent.toNanos() / 1e9,
                    "kind",
                    kind);
        }
    }

    final class Lane implements KeyQueue {
        private final Controller.Settings settings;
        private final BooleanSupplier open;
        private final Set<String> first = new LinkedHashSet<>();
        private final Set<String> ready = new LinkedHashSet<>();
        private final Set<String> running = new HashSet<>();
        private final Map<String, Timer> timersByKey = new HashMap<>();
        private final NavigableSet<Timer> timers =
                new TreeSet<>(Comparator.comparing(Timer::due).thenComparing(Timer::key));

        /** The keys that are not known to be up to date, oldest first. */
        private final Map<String, Duration> staleSince = new LinkedHashMap<>();

        private long runs;
        private Duration spent = Duration.ZERO;

        private Lane(Controller.Settings settings, BooleanSupplier open) {
            this.settings = settings;
            this.open = open;
        }

        @Override
        public void add(String key) {
            synchronized (WorkQueue.this) {
                staleSince.putIfAbsent(key, ticker.now());
                if (!first.contains(key) && ready.add(key)) {
                    WorkQueue.this.notifyAll();
                }
            }
        }

        @Override
        public void addFirst(String key) {
            synchronized (WorkQueue.this) {
                add(key);
                ready.remove(key);
                first.add(key);
            }
        }

        @Override
        public void addAfter(String key, Duration delay) {
            synchronized (WorkQueue.this) {
                var timer = new Timer(ticker.now().plus(delay), key);
                Timer earlier = timersByKey.get(key);
                if (earlier == null || timer.due().compareTo(earlier.due()) < 0) {
                    cancelTimer(key);
                    timersByKey.put(key, timer);
                    timers.add(timer);
                    WorkQueue.this.notifyAll();
                }
            }
        }

        private void cancelTimer(String key) {
            Optional.ofNullable(timersByKey.remove(key)).ifPresent(timers::remove);
        }

        private void fireTimers() {
            while (!timers.isEmpty() && timers.first().due().compareTo(ticker.now()) <= 0) {
                String key = timers.first().key();
                cancelTimer(key);
                add(key);
            }
        }

        private boolean hasReady() {
            return !first.isEmpty() || !ready.isEmpty();
        }

        private boolean mayRun() {
            return hasReady()
                    && running.size() < settings.atOnce()
                    && open.getAsBoolean()
                    && lanes.stream()
                            .noneMatch(other -> settings.after().contains(other.settings.kind())
                                    && (other.hasReady() || !other.running.isEmpty()));
        }

        private Optional<Work> next() {
            Optional<String> next = idle(first).or(() -> idle(ready));
            next.ifPresent(key -> {
                first.remove(key);
                ready.remove(key);
                cancelTimer(key);
                running.add(key);
            });
            return next.map(key -> new Work(this, key, ticker.now()));
        }

        private Optional<String> idle(Set<String> keys) {
            return keys.stream().filter(key -> !running.contains(key)).findFirst();
        }

        private Optional<Duration> untilNextLook() {
            return hasReady()
                    ? Optional.of(WHILE_CLOSED)
                    : timers.stream().findFirst().map(timer -> timer.due().minus(ticker.now()));
        }

        private void finish(Work work, Optional<Duration> retry) {
            String key = work.key();
            running.remove(key);
            runs++;
            spent = spent.plus(ticker.now().minus(work.started()));
            retry.ifPresent(delay -> addAfter(key, delay));
            if (retry.isEmpty()) {
                staleSince.remove(key);
                // It changed while it ran, and so is stale anew.
                if (first.contains(key) || ready.contains(key)) {
                    staleSince.put(key, ticker.now());
                }
            }
        }
    }
}
