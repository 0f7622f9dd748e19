package dev.weir.redis.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Verdict;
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

    private record Entry(Outcome refusal, long answeredNanos, long untilNanos, int version) {}

    private final long longestNanos;
    private final ConcurrentHashMap<Object, Entry> entries = new ConcurrentHashMap<>();
    /** Counts changes to callers, so that a refusal which crosses a change on the wire is not kept either. */
    private final AtomicIntegerArray changes = new AtomicIntegerArray(STRIPES);

    RefusalCache(Duration longest) {
        this.longestNanos = longest.toNanos();
    }

    @Nullable
    Outcome find(Claim[] claims, long nowNanos) {
        Entry entry = entries.get(key(claims));
        if (entry == null || entry.untilNanos - nowNanos <= 0 || entry.version != version(claims)) {
            return null;
        }
        return entry.refusal.repeatedAfter((nowNanos - entry.answeredNanos) / 1000);
    }

    /** Read it before asking Redis, and pass it to {@link #remember}. */
    int version(Claim[] claims) {
        int sum = 0;
        for (Claim claim : claims) {
            sum += changes.get(stripe(claim.policy, claim.caller));
        }
        return sum;
    }

    void remember(Claim[] claims, Outcome refusal, long askedNanos, int version) {
        if (longestNanos > 0
                && entries.size() < MOST_ENTRIES
                && Stream.of(refusal.verdicts).allMatch(RefusalCache::isRepeatable)) {
            long lasts = Math.min(longestNanos / 1000, refusal.retryMicros()) * 1000;
            entries.put(key(claims), new Entry(refusal, System.nanoTime(), askedNanos + lasts, version));
        }
    }

    /** Not if the wait is only an upper bound, nor if the next refusal might start a ban. */
    private static boolean isRepeatable(Verdict verdict) {
        boolean banMayFollow = verdict.claim.mayBan && verdict.banMicros == 0 && !verdict.claim.neverFits();
        return !verdict.refuses() || !(banMayFollow || RedissonAlgorithm.decides(verdict.claim));
    }

    void forget(ActivePolicy policy, CallerId caller) {
        changes.incrementAndGet(stripe(policy, caller));
    }

    void dropExpired() {
        long now = System.nanoTime();
        entries.values().removeIf(entry -> entry.untilNanos - now <= 0);
    }

    private static Object key(Claim[] claims) {
        return claims.length == 1 ? claims[0] : Arrays.asList(claims);
    }

    private static int stripe(ActivePolicy policy, CallerId caller) {
        return (policy.id.hashCode() * 31 + caller.hashCode()) & (STRIPES - 1);
    }
}
