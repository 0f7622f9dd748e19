package dev.weir.redis.internal;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;

/** Finds out whether a server can make decisions, by {@code probe.lua}. */
final class Probe {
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
        List<Object> named = new ArrayList<>(List.of(keys.probeBeside(key)));
        boolean slotted = calls.connection.slotted;
        named.addAll(slotted ? List.of() : spreadKeys);
        long sentMicros = MicroClock.SYSTEM.now();
        return calls.<byte[]>eval(script, RScript.ReturnType.VALUE, named)
                .thenApply(reply -> {
                    calls.clockFor(key).observe((long) ByteBuffer.wrap(reply).getDouble(), sentMicros);
                    return true;
                })
                .exceptionallyCompose(failure -> {
                    if (slotted || !RedisErrors.says(failure, RedisErrors.CROSS_SLOT)) {
                        return failedFuture(failure);
                    }
                    calls.connection.slotted = true;
                    return send(calls, key);
                });
    }
}
