package dev.weir.internal.store;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a refusal from memory, so that a flood costs a remote store one call a second for each caller. It never
 * outlasts the wait that the store named. A reset, refund or ban on this node ends it at once; one on another node,
 * within the cache's time. Changed settings make different requests, which miss.
 */
final class RefusalCache {
    private static final int MOST_ENTRIES = 50_000;

    private record Entry(CallResult refusal, long answeredNanos, long untilNanos, int version) {}

    final Changes changes = new Changes();

    private final long longestNanos;
    private final ConcurrentHashMap<Object, Entry> entries = new ConcurrentHashMap<>();

    RefusalCache(Duration longest) {
        this.longestNanos = longest.toNanos();
    }

    @Nullable
    CallResult find(PermitRequest[] permitRequests, long nowNanos) {
        Entry entry = entries.get(key(permitRequests));
        if (entry == null || entry.untilNanos - nowNanos <= 0 || entry.version != changes.version(permitRequests)) {
            return null;
        }
        return entry.refusal.repeatedAfter(Math.max(1, (nowNanos - entry.answeredNanos) / 1000));
    }

    /** {@code version} is that of {@link #changes} from before the store was asked. */
    void remember(PermitRequest[] permitRequests, CallResult refusal, long askedNanos, int version) {
        // Only the store can start a ban, so it must see the next refusal.
        if (longestNanos > 0
                && entries.size() < MOST_ENTRIES
                && Stream.of(refusal.policyResults)
                        .noneMatch(result -> result.lacksSlot() || result.awaitsRefunds || result.mayEarnBan())) {
            long lasts = Math.min(longestNanos / 1000, refusal.retryMicros()) * 1000;
            entries.put(key(permitRequests), new Entry(refusal, System.nanoTime(), askedNanos + lasts, version));
        }
    }

    void dropExpired() {
        long now = System.nanoTime();
        entries.values().removeIf(entry -> entry.untilNanos - now <= 0);
    }

    private static Object key(PermitRequest[] permitRequests) {
        return permitRequests.length == 1 ? permitRequests[0] : Arrays.asList(permitRequests);
    }
}
