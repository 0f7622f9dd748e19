package dev.weir.internal.store;

import dev.weir.internal.support.Warnings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How a store is doing, as this node sees it. */
public final class StoreHealth {
    /** The upper bounds of the latency buckets, in microseconds. One more bucket holds all that is slower. */
    public static final List<Long> LATENCY_BOUNDS =
            List.of(250L, 500L, 1_000L, 2_500L, 5_000L, 10_000L, 25_000L, 50_000L, 100_000L, 250_000L, 1_000_000L);

    /** As in metrics and in the operator's API. */
    public final String kind;

    /** What a message calls the store. */
    public final String name;
    /** Decisions made without the store. */
    public final LongAdder degraded = new LongAdder();

    /** Callers whose usage or ban was forgotten for want of room. */
    public final LongAdder droppedCallers = new LongAdder();

    /** The store starts first, so the list of all warnings lives here. */
    public final Warnings warnings;

    /** Why the latest of the degraded decisions was made without the store. */
    volatile @Nullable StoreFailure lastDegradedBy;

    private volatile LongConsumer callSubscriber = micros -> {};
    private final AtomicLongArray calls = new AtomicLongArray(LATENCY_BOUNDS.size() + 1);
    private final AtomicLong callMicros = new AtomicLong();
    private final AtomicLong outages = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final List<Consumer<@Nullable Throwable>> subscribers = new CopyOnWriteArrayList<>();

    public StoreHealth(String kind) {
        this(kind, new Warnings());
    }

    public StoreHealth(String kind, Warnings warnings) {
        this.kind = kind;
        this.name = switch (kind) {
            case "redis" -> "Redis";
            case "jdbc" -> "the database";
            default -> kind;
        };
        this.warnings = warnings;
    }

    /** Call it at start. A store that is down is no error, and one that turns Weir away is. */
    public void requireSoundConnection() {
        if (failure() instanceof StoreFailure cause && cause.kind == StoreFailure.Kind.SET_UP) {
            throw new IllegalArgumentException("The connection to " + name
                    + " is set up wrongly, so nothing would be shared: " + cause.getMessage());
        }
    }

    /** Tells a subscriber of each failure and, with null, of each recovery; at once if the store is down. */
    public synchronized void subscribe(Consumer<@Nullable Throwable> subscriber) {
        subscribers.add(subscriber);
        if (!isUp()) {
            subscriber.accept(failure());
        }
    }

    /** Why the store is down; null while it is up. */
    public @Nullable Throwable failure() {
        return failure.get();
    }

    public boolean isUp() {
        return failure.get() == null;
    }

    synchronized void markDown(StoreFailure cause) {
        if (failure.getAndSet(cause.unsent()) == null) {
            outages.addAndGet(cause.kind == StoreFailure.Kind.OUTAGE ? 1 : 0);
            subscribers.forEach(subscriber -> subscriber.accept(cause));
        }
    }

    synchronized void markUp() {
        if (failure.getAndSet(null) != null) {
            subscribers.forEach(subscriber -> subscriber.accept(null));
        }
    }

    public long outages() {
        return outages.get();
    }

    /** Has one subscriber told how many microseconds each call to the store took. */
    public void subscribeToCalls(LongConsumer subscriber) {
        callSubscriber = subscriber;
    }

    public void recordCall(long micros) {
        callSubscriber.accept(micros);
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
