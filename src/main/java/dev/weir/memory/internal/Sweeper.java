package dev.weir.memory.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives back the memory of idle callers, also when no more calls come. A small store is not worth a thread, so this
 * runs only while the store is large. It holds the store weakly, because an in-memory store need not be closed.
 */
final class Sweeper {
    static final int LARGE = 1024;

    private static final long EVERY_MICROS = 10_000_000;
    private static final long SHORTEST_REST_NANOS = 250_000_000;

    /** Keeps sweeps to a tenth of a processor, also on a clock that races ahead, as a replay's does. */
    private static final int REST_PER_SWEEP = 9;

    private final WeakReference<Map<String, AccountTable>> tables;
    private final MicroClock clock;
    private final Scheduler scheduler = new Scheduler("weir-memory", MicroClock.SYSTEM);
    private Scheduler.@Nullable Task task;
    private volatile long sweptMicros;
    private volatile long restNanos = SHORTEST_REST_NANOS;

    Sweeper(Map<String, AccountTable> tables, MicroClock clock) {
        this.tables = new WeakReference<>(tables);
        this.clock = clock;
    }

    void startIfLarge(AccountTable table) {
        if (table.size() >= LARGE) {
            start();
        }
    }

    private synchronized void start() {
        if (task == null) {
            sweptMicros = clock.now();
            // The store's clock may be a test's, so the system's says when to look at it.
            task = scheduler.every(() -> Duration.ofNanos(restNanos), this::sweepIfDue);
        }
    }

    void makeRoom(Runnable eviction) {
        scheduler.execute(eviction);
    }

    private void sweepIfDue() {
        Collection<AccountTable> all =
                requireNonNullElse(tables.get(), Map.<String, AccountTable>of()).values();
        long now = clock.now();
        long startNanos = System.nanoTime();
        if (Math.abs(now - sweptMicros) >= EVERY_MICROS) {
            sweptMicros = now;
            all.forEach(table -> table.dropIdle(now));
        }
        restNanos = Math.max(SHORTEST_REST_NANOS, REST_PER_SWEEP * (System.nanoTime() - startNanos));
        synchronized (this) {
            if (all.stream().allMatch(table -> table.size() < LARGE)) {
                cancel();
            }
        }
    }

    private synchronized void cancel() {
        if (task != null) {
            task.cancel();
            task = null;
        }
    }

    void stop() {
        cancel();
        scheduler.stop();
    }
}
