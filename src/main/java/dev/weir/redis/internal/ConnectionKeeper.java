package dev.weir.redis.internal;

import static java.util.Objects.requireNonNullElseGet;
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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects to Redis and, while the {@link Breaker} is open for a server, probes it. All runs in the background, opening
 * and closing the client too, since no container thread may touch that.
 *
 * <p>A connection can stay broken although Redis is well: it may lead to a master that was demoted behind a fixed
 * address, or to a host that vanished without a word, or a full heap may have damaged the client. So while probes fail,
 * a new connection is tried now and then, and takes over if it does better.
 */
final class ConnectionKeeper {
    private static final Duration PROBE_EVERY = Duration.ofMillis(200);
    private static final long REPLACE_EVERY_MICROS = 2_000_000;

    /** The first calls of a JVM load classes and shake hands, which is no sign of a slow Redis. */
    private static final long COLD_MICROS = 2_000_000;

    private static final Duration LONGEST_START = Duration.ofSeconds(10);

    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(20);
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

    private final Supplier<Batcher> connect;
    private final Probe probe;
    private final Breaker breaker;
    private final StoreHealth health;
    private final StoreOptions options;
    private final Scheduler scheduler = new Scheduler("weir-redis-keeper", MicroClock.SYSTEM);
    private final Set<RedisConnection> open = new HashSet<>();
    private volatile @Nullable Batcher current;
    private volatile boolean distrusted;
    private volatile boolean closed;
    private long nextReplacementMicros;

    /** {@code connect} blocks, and throws if Redis cannot be reached. */
    ConnectionKeeper(
            Supplier<Batcher> connect, Probe probe, Breaker breaker, StoreHealth health, StoreOptions options) {
        this.health = health;
        this.connect = connect;
        this.probe = probe;
        this.breaker = breaker;
        this.options = options;
    }

    /** Waits for the first attempt to connect, and keeps trying from then on. */
    void start() {
        boolean tried = Futures.await(CompletableFuture.runAsync(this::check, scheduler::execute), LONGEST_START);
        if (!tried) {
            breaker.open(
                    RedisConnection.ONE_SERVER,
                    probe.homeKey(),
                    new StoreFailure(StoreFailure.Kind.OUTAGE, "no answer at start", false));
        }
        scheduler.every(() -> PROBE_EVERY, this::check);
    }

    /** Null until Redis has been reached, and after closing. */
    @Nullable
    Batcher current() {
        return current;
    }

    void distrust() {
        distrusted = true;
    }

    private void check() {
        Batcher now = current;
        if (now == null) {
            connectFirst();
            return;
        }
        if (now.calls.connection.hasLostItsThread()) {
            distrust();
        }
        List<Breaker.Outage> lasting = new ArrayList<>();
        for (Breaker.Outage outage : breaker.outages()) {
            StoreFailure failure = probe.run(now.calls, outage.key());
            if (failure == null) {
                breaker.close(outage.server());
            } else {
                breaker.open(outage.server(), outage.key(), failure);
                lasting.add(outage);
            }
        }
        if ((distrusted || !lasting.isEmpty()) && MicroClock.SYSTEM.now() >= nextReplacementMicros) {
            tryReplacement(now, lasting);
            nextReplacementMicros = MicroClock.SYSTEM.now() + REPLACE_EVERY_MICROS;
        }
    }

    private void connectFirst() {
        Batcher first = closed
                ? null
                : tryToConnect(failure -> breaker.open(RedisConnection.ONE_SERVER, probe.homeKey(), failure));
        if (first == null) {
            return;
        }
        long coldUntil = MicroClock.SYSTEM.now() + COLD_MICROS;
        boolean sound = probe.keysToTry(first.calls.connection).allMatch(key -> {
            StoreFailure failure;
            do {
                failure = probe.run(first.calls, key);
            } while (failure != null && failure.mayHaveRun && MicroClock.SYSTEM.now() < coldUntil);
            if (failure != null) {
                first.calls.report(key, failure);
            }
            return failure == null;
        });
        current = first;
        if (sound || first.calls.connection.knowsMasters()) {
            breaker.close(RedisConnection.ONE_SERVER);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for a client that comes too late.
    private @Nullable Batcher tryToConnect(Consumer<StoreFailure> onFailure) {
        CompletableFuture<Batcher> made = aside(connect, LONGEST_CONNECT);
        if (!made.isDone()) {
            made.thenAccept(late -> late.calls.connection.close());
            onFailure.accept(new StoreFailure(StoreFailure.Kind.OUTAGE, "connecting takes too long", false));
            return null;
        }
        return made.handle((batcher, failure) -> {
                    if (failure == null) {
                        open.add(batcher.calls.connection);
                    } else {
                        onFailure.accept(RedisErrors.ofConnecting(failure));
                    }
                    return batcher;
                })
                .join();
    }

    /** A client whose own thread dies never finishes opening or closing, and must not take this thread with it. */
    private static <T> CompletableFuture<T> aside(Supplier<T> step, Duration longest) {
        CompletableFuture<T> done = new CompletableFuture<>();
        Thread helper = new Thread(() -> done.completeAsync(step, Runnable::run), "weir-redis-client");
        helper.setDaemon(true);
        helper.start();
        if (Futures.await(done, longest)) {
            Scheduler.awaitEnd(helper);
        }
        return done;
    }

    private void tryReplacement(Batcher old, List<Breaker.Outage> lasting) {
        Batcher fresh = tryToConnect(
                failure -> lasting.forEach(outage -> breaker.open(outage.server(), outage.key(), failure)));
        if (fresh == null) {
            return;
        }
        List<Breaker.Outage> cured = lasting.stream()
                .filter(outage -> probe.run(fresh.calls, outage.key()) == null)
                .toList();
        if (cured.isEmpty() && !(distrusted && probe.run(fresh.calls, probe.homeKey()) == null)) {
            close(fresh.calls.connection);
            return;
        }
        distrusted = false;
        current = fresh;
        old.calls.retired = true;
        cured.forEach(outage -> breaker.close(outage.server()));
        // Its calls to the other masters of a Cluster are still to be answered.
        scheduler.at(
                MicroClock.SYSTEM.now() + Durations.micros(options.longestBacklog()),
                () -> close(old.calls.connection));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // There is nothing more to do for a client that does not close.
    private void close(RedisConnection connection) {
        if (open.remove(connection)) {
            aside(
                    () -> {
                        connection.close();
                        return true;
                    },
                    connection.hasLostItsThread() ? Duration.ZERO : LONGEST_CLOSE);
        }
    }

    void close() {
        closed = true;
        Runnable closeAll = () -> {
            Optional.ofNullable(current).ifPresent(last -> last.calls.retired = true);
            current = null;
            List.copyOf(open).forEach(this::close);
            RedisConnection.awaitNettyQuiet();
        };
        if (Futures.await(CompletableFuture.runAsync(closeAll, scheduler::execute), LONGEST_START.multipliedBy(2))) {
            scheduler.stop();
        } else {
            // The thread is still connecting. It closes what it gets, and then ends.
            scheduler.execute(scheduler::stop);
        }
    }

    /** Starts a step on the thread of the current connection, unless the server of its key is down. */
    <T> CompletableFuture<T> onConnection(String key, Function<Batcher, CompletableFuture<T>> step) {
        return unlessDown(key, batcher -> batcher.calls.onThread(key, () -> step.apply(batcher)));
    }

    /** The same on this thread. */
    <T> CompletableFuture<T> unlessDown(String key, Function<Batcher, CompletableFuture<T>> step) {
        Batcher batcher = current();
        if (batcher == null) {
            return failedFuture(requireNonNullElseGet(
                    health.failure(),
                    () -> new StoreFailure(StoreFailure.Kind.OUTAGE, "there is no connection", false)));
        }
        StoreFailure down = batcher.calls.outageFor(key);
        return down != null ? failedFuture(down) : step.apply(batcher);
    }
}
