package dev.weir.jdbc.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A database as this node sees it: whether it is up, and two lanes to it. Decisions have one to themselves, so that
 * no export or clean-up holds them up.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A probe's failure leaves the breaker open.
final class Database {
    private static final String SERVER = "Weir's database";
    private static final Duration LONGEST_TICK = Duration.ofMillis(100);
    private static final Duration PROBE_EVERY = Duration.ofMillis(500);

    /** On top of the timeout. A cold JVM has a driver to load, and perhaps tables to make. */
    private static final Duration TO_CONNECT = Duration.ofSeconds(10);

    final StoreOptions options;
    final StoreHealth health;

    private final Breaker breaker;
    private final Lane decisions;
    private final Lane side;
    private final Scheduler watch = new Scheduler("weir-jdbc-watch", MicroClock.SYSTEM);
    private CompletableFuture<?> probing = completedFuture(true);

    /**
     * Waits for one attempt to connect. {@code clock} turns the database's time into the store's, which a test can set.
     */
    Database(
            Connections connections,
            StoreOptions options,
            StoreHealth health,
            Breaker breaker,
            LongUnaryOperator clock) {
        this.options = options;
        this.health = health;
        this.breaker = breaker;
        this.decisions = new Lane("weir-jdbc", connections, options.timeout(), clock);
        this.side = new Lane("weir-jdbc-side", connections, options.timeout(), clock);
        Duration tick = Collections.min(List.of(options.timeout().dividedBy(10), LONGEST_TICK));
        watch.every(() -> tick, () -> {
            decisions.tick(Durations.micros(tick));
            side.tick(Durations.micros(tick));
        });
        Futures.await(probe(), options.timeout().plus(TO_CONNECT).multipliedBy(2));
        watch.every(() -> PROBE_EVERY, () -> {
            if (!health.isUp() && probing.isDone()) {
                probing = probe();
            }
        });
        watch.every(() -> ExpiredRows.EVERY, new ExpiredRows(this)::startUnlessRunning);
    }

    private CompletableFuture<?> probe() {
        return decisions
                .submit(
                        Schema::ensure,
                        options.timeout().plus(TO_CONNECT),
                        failure -> report(
                                // Whatever kept the tables from being checked, the store must not pass for up.
                                failure.kind == StoreFailure.Kind.ONE_CALL
                                        ? new StoreFailure(
                                                StoreFailure.Kind.OUTAGE, String.valueOf(failure.getMessage()), false)
                                        : failure))
                .thenRun(() -> breaker.close(SERVER));
    }

    private void report(StoreFailure failure) {
        breaker.open(SERVER, "", failure);
    }

    /** Why no transaction should be tried; null if the database is up. */
    @Nullable
    StoreFailure outage() {
        return breaker.causeFor(SERVER);
    }

    <T> CompletableFuture<T> decide(Lane.Work<T> work) {
        StoreFailure outage = outage();
        if (outage != null) {
            return failedFuture(outage);
        }
        long began = MicroClock.SYSTEM.now();
        return decisions
                .submit(work, options.timeout(), this::report)
                .whenComplete((result, failure) -> health.recordCall(MicroClock.SYSTEM.now() - began));
    }

    /** For what no call waits for. It gets more time than a decision. */
    <T> CompletableFuture<T> aside(Lane.Work<T> work) {
        StoreFailure outage = outage();
        return outage != null ? failedFuture(outage) : side.submit(work, options.longestBacklog(), this::report);
    }

    /** The same, but it blocks, and throws {@link RateLimiterUnavailableException}. */
    <T> T await(Lane.Work<T> work) {
        return Futures.replyOf(aside(work));
    }

    void close() {
        watch.stop();
        decisions.close();
        side.close();
    }
}
