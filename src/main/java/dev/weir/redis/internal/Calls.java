package dev.weir.redis.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;

/**
 * Sends the commands of one connection, and tells Redis's silence from this node's own delay.
 *
 * <p>A garbage collection, or a machine too busy to run this thread, looks like a slow Redis on any clock, though the
 * reply may be waiting in the socket. So this class keeps a time of its own, which moves only while its thread runs: it
 * ticks ten times in a timeout, and a tick that comes late adds no more than two would. A server is silent when, by
 * that time, it has owed a reply for the whole timeout and has answered nothing else.
 *
 * <p>Nothing is sent again unless Redis has said that it did not run. All but {@link #onThread} and {@link #outageFor}
 * runs on the connection's thread, and every future completes there.
 */
// Every failure ends in a call's own future, and futures are equal by identity.
@SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
final class Calls {
    private static final long LONGEST_TICK_MICROS = 25_000;

    private static final class Server {
        final RedisClock clock = new RedisClock();

        /** The calls that it owes a reply, oldest first, with when each was sent. */
        final Map<CompletableFuture<?>, Long> owed = new LinkedHashMap<>();

        long heardMicros;

        /** When the newest call that it has answered was sent. */
        long answeredUpToMicros;
    }

    final RedisConnection connection;
    final long timeoutMicros;

    /** Set when another connection has taken over, whose health this one's failures say nothing of. */
    volatile boolean retired;

    private final Breaker breaker;
    private final StoreHealth health;
    private final long tickMicros;
    private final Map<String, Server> servers = new HashMap<>();
    private @Nullable Future<?> nextTick;
    private long tickedMicros;
    private long tickedSystemMicros;
    private long fastestTripMicros = Integer.MAX_VALUE;
    private boolean digestsDenied;

    Calls(RedisConnection connection, Duration timeout, Breaker breaker, StoreHealth health) {
        this.connection = connection;
        this.timeoutMicros = Durations.micros(timeout);
        this.tickMicros = Math.min(LONGEST_TICK_MICROS, timeoutMicros / 10);
        this.breaker = breaker;
        this.health = health;
    }

    /** Starts something on the connection's thread, from any other. */
    <T> CompletableFuture<T> onThread(String key, Supplier<CompletableFuture<T>> start) {
        try {
            if (!connection.hasLostItsThread()) {
                return CompletableFuture.supplyAsync(start, connection.thread).thenCompose(started -> started);
            }
        } catch (RejectedExecutionException e) {
            // The thread has ended in the ordinary way.
        }
        StoreFailure ended = new StoreFailure(StoreFailure.Kind.OUTAGE, "the connection's thread has ended", false);
        report(key, ended);
        return failedFuture(ended);
    }

    /** Why the server of a key is down; null if it is up. */
    @Nullable
    StoreFailure outageFor(String key) {
        return health.isUp() ? null : breaker.causeFor(connection.serverOf(key));
    }

    /**
     * Lets the breaker judge a failure. A hash slot that has found no master in a whole timeout is not just on the
     * move.
     */
    void report(String key, StoreFailure failure) {
        String server = connection.serverOf(key);
        if (!retired) {
            breaker.open(
                    server,
                    key,
                    server.equals(RedisConnection.NO_MASTER) ? RedisErrors.ofConnecting(failure) : failure);
        }
    }

    RedisClock clockFor(String key) {
        return serverOf(key).clock;
    }

    long fastestTripMicros() {
        return fastestTripMicros;
    }

    private Server serverOf(String key) {
        return servers.computeIfAbsent(connection.serverOf(key), unused -> new Server());
    }

    /**
     * Runs a script by its digest, and by its text where Redis does not know that. Some proxies allow only the text.
     */
    <T> CompletableFuture<T> eval(Script script, RScript.ReturnType type, List<Object> keys, Object... arguments) {
        String key = (String) keys.get(0);
        Supplier<CompletableFuture<T>> byText = () -> send(
                key,
                () -> connection.scripts.<T>evalAsync(
                        key, RScript.Mode.READ_WRITE, script.source(), type, keys, arguments));
        if (digestsDenied) {
            return byText.get();
        }
        return this.<T>send(
                        key,
                        () -> connection.scripts.<T>evalShaAsync(
                                key, RScript.Mode.READ_WRITE, script.sha(), type, keys, arguments))
                .exceptionallyCompose(failure -> {
                    boolean denied = RedisErrors.says(failure, "(?i)(unknown|unsupported|NOPERM).*evalsha");
                    digestsDenied |= denied;
                    return denied || RedisErrors.says(failure, "NOSCRIPT") ? byText.get() : failedFuture(failure);
                });
    }

    /** Sends one command to the server of a key. The future fails with a {@link StoreFailure}. */
    <T> CompletableFuture<T> send(String key, Supplier<CompletionStage<T>> command) {
        Server server = serverOf(key);
        CompletableFuture<T> call = new CompletableFuture<>();
        CompletableFuture<T> reply = completedFuture(true).thenCompose(unused -> command.get());
        long sentSystemMicros = MicroClock.SYSTEM.now();
        keepTime();
        long sentMicros = now();
        server.owed.put(call, sentMicros);
        reply.whenCompleteAsync(
                (value, thrown) -> {
                    StoreFailure failure = thrown == null ? null : RedisErrors.of(thrown, connection.knowsMasters());
                    if (failure == null || failure.kind != StoreFailure.Kind.OUTAGE) {
                        server.heardMicros = now();
                        server.answeredUpToMicros = Math.max(server.answeredUpToMicros, sentMicros);
                    }
                    if (server.owed.remove(call) != null) {
                        long tripMicros = MicroClock.SYSTEM.now() - sentSystemMicros;
                        fastestTripMicros =
                                failure == null ? Math.min(fastestTripMicros, tripMicros) : fastestTripMicros;
                        health.recordCall(tripMicros);
                        Futures.complete(call, value, failure);
                    }
                },
                connection::runOnThread);
        return call;
    }

    /** The time in which this thread has run. */
    long now() {
        return tickedMicros + Math.min(MicroClock.SYSTEM.now() - tickedSystemMicros, 2 * tickMicros);
    }

    /** Has the time tick, which it goes on doing for as long as a reply is owed. */
    void keepTime() {
        if (nextTick == null || nextTick.isDone()) {
            tickedMicros = now();
            tickedSystemMicros = MicroClock.SYSTEM.now();
            nextTick = connection.thread.schedule(this::tick, tickMicros, TimeUnit.MICROSECONDS);
        }
    }

    private void tick() {
        nextTick = null;
        for (Server server : List.copyOf(servers.values())) {
            if (!server.owed.isEmpty()) {
                keepTime();
                giveUpOverdue(server, now());
            }
        }
    }

    private void giveUpOverdue(Server server, long now) {
        long oldest = server.owed.values().iterator().next();
        boolean silent = now - Math.max(oldest, server.heardMicros) >= timeoutMicros;
        // Later calls have overtaken a lost one. They overtake one that a Cluster redirects too, so allow for two
        // trips.
        long lostBefore = Math.min(server.answeredUpToMicros, now - 2 * timeoutMicros);
        List<CompletableFuture<?>> overdue = server.owed.entrySet().stream()
                .takeWhile(call -> silent || call.getValue() < lostBefore)
                .<CompletableFuture<?>>map(Map.Entry::getKey)
                .toList();
        for (CompletableFuture<?> call : overdue) {
            health.recordCall(now - requireNonNull(server.owed.remove(call)));
            call.completeExceptionally(
                    silent
                            ? new StoreFailure(StoreFailure.Kind.OUTAGE, "no answer within the timeout", true)
                            : new StoreFailure(StoreFailure.Kind.ONE_CALL, "a reply was lost", true));
        }
    }
}
