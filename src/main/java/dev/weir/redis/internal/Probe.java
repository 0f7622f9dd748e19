package dev.weir.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;

/** Finds out whether a server can make decisions, by {@code probe.lua}. */
final class Probe {
    /** If a proxy has two servers, all of so many keys are on one of them once in four billion times. */
    private static final int MARKS = 32;

    private final Script script;
    private final RedisKeys keys;

    /** {@link Calls} ends a probe in time, unless its own thread has died. */
    private final Duration longestWait;

    /** One in each third of a Cluster's hash slots. */
    private final List<String> spreadKeys;

    Probe(Script script, RedisKeys keys, Duration timeout) {
        this.script = script;
        this.keys = keys;
        this.longestWait = timeout.multipliedBy(2).plusSeconds(2);
        this.spreadKeys = Stream.of("a", "b", "c").map(keys::probeBeside).toList();
    }

    String homeKey() {
        return keys.overrides();
    }

    /**
     * What a new connection must serve. One address of a Cluster may be a proxy for all its hash slots, or just one
     * node.
     */
    Stream<String> keysToTry(RedisConnection connection) {
        return Stream.concat(
                Stream.of(homeKey()),
                spreadKeys.stream().filter(key -> connection.slotted && !connection.knowsMasters()));
    }

    /** Tries the server of a key, and waits. Returns null if it is sound. */
    @Nullable
    StoreFailure run(Calls calls, String key) {
        CompletableFuture<?> probed = calls.onThread(key, () -> send(calls, key));
        if (!Futures.await(probed, longestWait)) {
            return new StoreFailure(StoreFailure.Kind.OUTAGE, "the connection's thread does not respond", true);
        }
        return probed.handle((reply, failure) -> failure == null ? null : RedisErrors.ofConnecting(failure))
                .join();
    }

    /** It names keys of several hash slots until a refusal shows that the server is a Cluster. */
    private CompletableFuture<Boolean> send(Calls calls, String key) {
        String own = keys.probeBeside(key);
        if (calls.connection.slotted) {
            return eval(calls, List.of(own)).thenApply(removed -> true);
        }
        return findsShards(calls, own)
                .exceptionallyCompose(failure -> RedisErrors.says(failure, RedisErrors.CROSS_SLOT)
                        ? completedFuture(true)
                        : failedFuture(failure))
                .thenCompose(found -> {
                    calls.connection.slotted |= found;
                    return found ? send(calls, key) : completedFuture(true);
                });
    }

    /**
     * A proxy such as twemproxy sends a script to the server of its first key, and checks nothing. So one script leaves
     * marks under many keys, and a script for each key removes it. Those that are still there belong on another server.
     */
    private CompletableFuture<Boolean> findsShards(Calls calls, String own) {
        List<Object> marks = Stream.<Object>generate(() -> keys.probeBeside(
                        Long.toHexString(ThreadLocalRandom.current().nextLong())))
                .limit(MARKS)
                .toList();
        List<Object> all = Stream.concat(Stream.of(own), marks.stream()).toList();
        return eval(calls, all, "leave")
                .thenCompose(left -> Futures.all(marks.stream()
                        .<CompletableFuture<?>>map(mark -> eval(calls, List.of(mark)))
                        .toList()))
                .thenCompose(done -> eval(calls, all))
                .thenApply(removed -> removed > 0);
    }

    /** Tells how many marks the script removed. */
    private CompletableFuture<Long> eval(Calls calls, List<Object> named, Object... arguments) {
        long sentMicros = MicroClock.SYSTEM.now();
        return calls.<byte[]>eval(script, RScript.ReturnType.VALUE, named, Script.arguments(arguments))
                .thenApply(bytes -> {
                    ByteBuffer reply = ByteBuffer.wrap(bytes);
                    calls.clockFor((String) named.get(0)).observe((long) reply.getDouble(), sentMicros);
                    return (long) reply.getDouble();
                });
    }
}
