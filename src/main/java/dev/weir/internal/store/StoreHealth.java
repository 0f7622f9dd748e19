package dev.weir.internal.store;

import dev.weir.RateLimitListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How a store is doing, as this node sees it. */
public final class StoreHealth {
    /** The upper bounds of the latency buckets, in microseconds. One more bucket holds all that is slower. */
    public static final List<Long> LATENCY_BOUNDS =
            List.of(250L, 500L, 1_000L, 2_500L, 5_000L, 10_000L, 25_000L, 50_000L, 100_000L, 250_000L, 1_000_000L);

    public final String kind;
    /** Decisions made without Redis. */
    public final LongAdder degraded = new LongAdder();

    private final AtomicLongArray calls = new AtomicLongArray(LATENCY_BOUNDS.size() + 1);
    private final AtomicLong callMicros = new AtomicLong();
    private final AtomicLong outages = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final List<RateLimitListener> watchers = new CopyOnWriteArrayList<>();

    public StoreHealth(String kind) {
        this.kind = kind;
    }

    /** Tells a listener of outages from now on, and of one that is under way. */
    public void watch(RateLimitListener watcher) {
        watchers.add(watcher);
        Throwable current = failure.get();
        if (current != null) {
            watcher.onStoreFailure(current);
        }
    }

    /** Why the store is down; null while it is up. */
    public @Nullable Throwable failure() {
        return failure.get();
    }

    public boolean isUp() {
        return failure.get() == null;
    }

    /** Marks the store down, and tells whether that begins an outage. */
    public boolean markDown(Throwable cause) {
        boolean begins = failure.compareAndSet(null, cause);
        if (begins) {
            outages.incrementAndGet();
            watchers.forEach(watcher -> watcher.onStoreFailure(cause));
        }
        return begins;
    }

    /** Marks the store up, and tells whether that ends an outage. */
    public boolean markUp() {
        boolean ends = failure.getAndSet(null) != null;
        if (ends) {
            watchers.forEach(RateLimitListener::onStoreRecovered);
        }
        return ends;
    }

    public long outages() {
        return outages.get();
    }

    public void recordCall(long micros) {
        int bucket = 0;
        while (bucket < LATENCY_BOUNDS.size() && micros > LATENCY_BOUNDS.get(bucket)) {
            bucket++;
        }
        calls.incrementAndGet(bucket);
        callMicros.addAndGet(micros);
    }

    /** How many calls fell into each latency bucket. */
    public long[] callsByLatency() {
        return IntStream.range(0, calls.length()).mapToLong(calls::get).toArray();
    }

    public long calls() {
        return LongStream.of(callsByLatency()).sum();
    }

    public double callSeconds() {
        return callMicros.get() / 1e6;
    }
}
