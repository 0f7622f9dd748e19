package dev.weir.internal.account;

import dev.weir.internal.policy.CompiledRate;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One caller's usage under one rate. It holds usage and never the limit, so any rate of the same shape can read it.
 * Only a charge or a refund changes it; a look is taken at a copy. Each algorithm has a twin in {@code lua/}, with the
 * same steps.
 */
public abstract sealed class Counter permits SlidingWindow, FixedWindow, TokenBucket {
    /** The rate that last changed it. */
    CompiledRate rate;

    /** Its account's next counter. A chain takes less memory than an array, and most accounts have one counter. */
    @Nullable
    Counter next;

    long generation;
    long used;

    Counter(CompiledRate rate) {
        this.rate = rate;
    }

    static Counter empty(CompiledRate rate) {
        return switch (rate.algorithm) {
            case AUTO, SLIDING_WINDOW, REDISSON -> new SlidingWindow(rate);
            case FIXED_WINDOW, CALENDAR -> new FixedWindow(rate);
            case TOKEN_BUCKET -> new TokenBucket(rate);
        };
    }

    /** The counter in a value as Redis stores it, which the algorithm's Lua file describes. */
    public static Counter decode(CompiledRate rate, ByteBuffer value) {
        Counter counter = empty(rate);
        if (value.hasRemaining()) {
            value.get();
            counter.generation = number(value, 5);
            counter.used = number(value, 5);
            counter.decodeRest(value);
        }
        return counter;
    }

    /** The value that {@link #decode} reads. */
    final byte[] encode() {
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        value.write(tag());
        write(value, generation, 5);
        write(value, used, 5);
        encodeRest(value);
        return value.toByteArray();
    }

    static void write(ByteArrayOutputStream value, long number, int bytes) {
        value.write(ByteBuffer.allocate(Long.BYTES).putLong(number).array(), Long.BYTES - bytes, bytes);
    }

    /** Reads an unsigned, big-endian number of so many bytes. */
    static long number(ByteBuffer value, int bytes) {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            number = number << 8 | (value.get() & 0xff);
        }
        return number;
    }

    /**
     * The counter that another store's answer stands for. Where the answer leaves open when a permit returns, it
     * returns as late as it could.
     */
    static Counter of(RateResult answer, long now) {
        Counter counter = empty(answer.rate());
        if (answer.used() > 0 && answer.rate().capacity > 0) {
            counter.imitate(answer, now);
        }
        return counter;
    }

    /** Reads what follows the generation and the permits in use. */
    abstract void decodeRest(ByteBuffer value);

    abstract void encodeRest(ByteArrayOutputStream value);

    /** The first byte of its value. */
    abstract int tag();

    /** Makes this empty counter give the same answer. */
    abstract void imitate(RateResult answer, long now);

    /** A counter with the same figures, apart from those of this class. */
    abstract Counter copyOfRest();

    /** Forgets the permits that have returned. Comes before any other step. */
    abstract void advance(long now);

    /** Microseconds until this many of the permits in use, at least one, have returned. */
    abstract long waitFor(long now, long permits);

    /** Records a charge. */
    abstract void add(long now, long cost);

    /** Records a charge that a node made by itself, and that returns after so long. */
    abstract void addEarlier(long now, long cost, long lifetimeMicros);

    /** Takes out what is still in use of a charge that this counter {@link #honours}. */
    abstract void remove(long now, long cost, Receipt receipt);

    /** The heap that it takes, on a JVM with compressed references. */
    abstract int bytes();

    /** As in the {@link Receipt} for the latest charge. */
    long mark() {
        return 0;
    }

    long drained() {
        return 0;
    }

    /** When it has nothing left to remember. */
    long idleFrom(long now) {
        if (used == 0) {
            return now;
        }
        return now + (rate.permits == 0 ? rate.periodMicros : waitFor(now, used));
    }

    /** The newest so many of the permits in use, with when they return. */
    List<UnsentUsage.Charge> newest(long now, long permits) {
        return List.of(new UnsentUsage.Charge(permits, waitFor(now, used)));
    }

    /** A copy, as a rate of the same shape finds it now. */
    final Counter seenBy(CompiledRate reader, long now) {
        Counter copy = copyOfRest();
        copy.rate = reader;
        copy.generation = generation;
        copy.used = used;
        copy.advance(now);
        return copy;
    }

    final void startGeneration() {
        // It is stored in five bytes.
        generation = ThreadLocalRandom.current().nextLong(1L << 40);
    }

    final boolean honours(Receipt receipt) {
        return used > 0 && receipt.generation() == generation;
    }

    /** The state for a call that needs so many permits. */
    public final RateResult read(long now, long needed, boolean charged) {
        long retry = 0;
        if (!charged && !rate.fits(used, needed)) {
            retry = rate.neverFits(needed) ? RateResult.NEVER : waitFor(now, rate.shortfall(used, needed));
        }
        boolean returning = used > 0 && rate.capacity > 0;
        long reset = returning ? waitFor(now, used) : 0;
        long more = returning && used > 1 ? waitFor(now, Math.max(1, used - rate.capacity + 1)) : reset;
        return new RateResult(rate, used, retry, more, reset, generation, mark(), drained());
    }
}
