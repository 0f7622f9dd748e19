package dev.weir.redis.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Threads;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;

/**
 * Knows whether Redis is up. While it is down no request asks it; a background thread connects and probes instead.
 * That thread also opens and closes the client, which no container thread may touch.
 */
final class Breaker {
    private static final long PROBE_EVERY_MILLIS = 200;
    /** The first calls of a JVM load classes and shake hands, which is no sign of a slow Redis. */
    private static final long COLD_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long LONGEST_START_SECONDS = 10;

    private final Supplier<SharedCounters> connect;
    private final Script probe;
    private final RedisClock clock;
    private final StoreHealth health;
    private final long timeoutNanos;
    private final ScheduledExecutorService watch = Threads.single("weir-redis-watch");
    private volatile @Nullable SharedCounters counters;
    private volatile boolean proven;
    private volatile boolean doubted;

    Breaker(Supplier<SharedCounters> connect, Script probe, RedisClock clock, StoreHealth health, long timeoutNanos) {
        this.connect = connect;
        this.probe = probe;
        this.clock = clock;
        this.health = health;
        this.timeoutNanos = timeoutNanos;
    }

    /** Waits for the first attempt to connect, and keeps watch from then on. {@code chore} runs every second. */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks catch what they can meet.
    void start(Runnable chore) {
        Future<?> first = watch.submit(this::recover);
        watch.scheduleWithFixedDelay(this::recover, PROBE_EVERY_MILLIS, PROBE_EVERY_MILLIS, TimeUnit.MILLISECONDS);
        watch.scheduleWithFixedDelay(chore, 1, 1, TimeUnit.SECONDS);
        try {
            first.get(LONGEST_START_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            trip(RedisFailure.of(e));
        }
    }

    /** The counters in Redis; null while it is down. */
    @Nullable
    SharedCounters counters() {
        return proven && health.isUp() ? counters : null;
    }

    /** One slow answer among prompt ones is no outage, and must not cost everyone else their exactness. */
    void failed(RedisFailure failure, long askedNanos, boolean cluster) {
        if (!failure.timedOut || cluster || !clock.heardSince(askedNanos + timeoutNanos / 2)) {
            trip(failure);
        }
    }

    /** Has the probe look, without taking Redis away from requests meanwhile. */
    void doubt() {
        doubted = true;
    }

    private void trip(RedisFailure failure) {
        if (!watch.isShutdown() && health.markDown(failure)) {
            LOG.log(
                    Level.WARNING,
                    "Redis is unavailable: " + failure.getMessage()
                            + ". Until it returns, each policy follows its on-store-failure.");
        }
    }

    private void recover() {
        if (proven && health.isUp() && !doubted) {
            return;
        }
        doubted = false;
        try {
            SharedCounters current = Objects.requireNonNullElseGet(counters, connect);
            counters = current;
            if (!proven) {
                probe(current, Math.max(timeoutNanos, COLD_TIMEOUT_NANOS));
            }
            probe(current, timeoutNanos);
            proven = true;
            if (health.markUp()) {
                LOG.log(Level.INFO, "Redis is available again; limits are shared.");
            }
        } catch (RedisFailure e) {
            trip(e);
        } catch (RuntimeException | LinkageError e) {
            trip(RedisFailure.of(e));
        }
    }

    private void probe(SharedCounters current, long withinNanos) throws RedisFailure {
        List<Object> key = List.of(current.troubledStem() + "probe");
        long sent = System.nanoTime();
        byte[] reply = current.connection.await(
                () -> current.connection.<byte[]>eval(probe, RScript.ReturnType.VALUE, key), sent + withinNanos);
        clock.observe((long) ByteBuffer.wrap(reply).getDouble(), sent, System.nanoTime());
    }

    synchronized void close() {
        if (watch.isShutdown()) {
            return;
        }
        watch.execute(() -> {
            SharedCounters last = counters;
            counters = null;
            if (last != null) {
                last.connection.close();
            }
            RedisConnection.awaitNettyQuiet();
        });
        Threads.stop(watch);
    }
}
