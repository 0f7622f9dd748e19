package dev.weir.redis.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a refusal from memory, so that a flood costs Redis one call a second for each caller. It never outlasts
 * the wait that Redis named. A reset, refund or ban on this node ends it at once; one on another node, within the
 * cache's time. Changed settings make different claims, which miss.
 */
final class RefusalCache {
    private static final int MOST_ENTRIES = 50_000;
    private static final int STRIPES = 1024;

    private record Entry(CallResult refusal, long answeredNanos, long untilNanos, int version) {}

    private final long longestNanos;
    private final ConcurrentHashMap<Object, Entry> entries = new ConcurrentHashMap<>();
    /** Counts changes to callers, so that a refusal which crosses a change on the wire is not kept either. */
    private final AtomicIntegerArray changes = new AtomicIntegerArray(STRIPES);

    RefusalCache(Duration longest) {
        this.longestNanos = longest.toNanos();
    }

    @Nullable
    CallResult find(PermitRequest[] permitRequests, long nowNanos) {
        Entry entry = entries.get(key(permitRequests));
        if (entry == null || entry.untilNanos - nowNanos <= 0 || entry.version != version(permitRequests)) {
            return null;
        }
        return entry.refusal.repeatedAfter((nowNanos - entry.answeredNanos) / 1000);
    }

    /** Read it before asking Redis, and pass it to {@link #remember}. */
    int version(PermitRequest[] permitRequests) {
        int sum = 0;
        for (PermitRequest permitRequest : permitRequests) {
            sum += changes.get(stripe(permitRequest.policy, permitRequest.caller));
        }
        return sum;
    }

    void remember(PermitRequest[] permitRequests, CallResult refusal, long askedNanos, int version) {
        if (longestNanos > 0
                && entries.size() < MOST_ENTRIES
                && Stream.of(refusal.policyResults).allMatch(RefusalCache::isRepeatable)) {
            long lasts = Math.min(longestNanos / 1000, refusal.retryMicros()) * 1000;
            entries.put(key(permitRequests), new Entry(refusal, System.nanoTime(), askedNanos + lasts, version));
        }
    }

    /** Not if the wait is only an upper bound, nor if the next refusal might start a ban. */
    private static boolean isRepeatable(PolicyResult policyResult) {
        boolean banMayFollow = policyResult.permitRequest.mayBan
                && policyResult.banMicros == 0
                && !policyResult.permitRequest.neverFits();
        return !policyResult.refuses() || !(banMayFollow || RedissonAlgorithm.decides(policyResult.permitRequest));
    }

    void forget(CompiledPolicy policy, CallerId caller) {
        changes.incrementAndGet(stripe(policy, caller));
    }

    void dropExpired() {
        long now = System.nanoTime();
        entries.values().removeIf(entry -> entry.untilNanos - now <= 0);
    }

    private static Object key(PermitRequest[] permitRequests) {
        return permitRequests.length == 1 ? permitRequests[0] : Arrays.asList(permitRequests);
    }

    private static int stripe(CompiledPolicy policy, CallerId caller) {
        return (policy.id.hashCode() * 31 + caller.hashCode()) & (STRIPES - 1);
    }
}
