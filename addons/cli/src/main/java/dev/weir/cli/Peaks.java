package dev.weir.cli;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.internal.policy.CompiledRate;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Each caller's peak under one rate: the most that it asked for in any span of the period, or in any one calendar
 * window. Refused requests count too, so the peak is the smallest limit that would have spared that caller. For a token
 * bucket it is the smallest burst that would have.
 */
final class Peaks {
    private static final int CALLER_BITS = 26;
    private static final int CHUNK = 8192;

    final CompiledRate rate;

    private final long cost;
    private final Counts peaks = new Counts();
    private Counts inWindow = new Counts();
    private long windowEndMicros = Long.MIN_VALUE;
    private long startMicros = -1;
    private int @Nullable [] sorted;

    /** The requests within one period, oldest first, each as its milliseconds since the start and its caller. */
    private final Deque<LongBuffer> recent = new ArrayDeque<>();

    private int oldest;

    /** By caller, when a bucket with no end to its burst would be full again. */
    private double[] fullAt = new double[0];

    Peaks(CompiledRate rate, long cost) {
        this.rate = rate;
        this.cost = cost;
    }

    void add(int caller, long micros) {
        startMicros = startMicros < 0 ? micros : startMicros;
        if (isBurst()) {
            peaks.set(caller, Math.max(peaks.get(caller), takeToken(caller, micros - startMicros)));
            return;
        }
        if (rate.algorithm != Algorithm.CALENDAR) {
            slide(caller, (micros - startMicros) / 1000);
        } else if (micros >= windowEndMicros) {
            windowEndMicros = rate.calendarEnd(micros);
            inWindow = new Counts();
        }
        peaks.set(caller, Math.max(peaks.get(caller), inWindow.add(caller, 1)));
    }

    boolean isBurst() {
        return rate.written.burst().isPresent();
    }

    /** What a peak is of, in words. */
    String measure() {
        return isBurst() ? "as bursts over " + Rate.of(rate.permits, rate.written.period()) : "in " + rate.span;
    }

    /** Returns how many requests' tokens are then in use. */
    private int takeToken(int caller, long micros) {
        if (caller >= fullAt.length) {
            fullAt = Arrays.copyOf(fullAt, caller + caller / 2 + 1);
        }
        double interval = (double) rate.periodMicros * (double) Math.max(1, cost) / (double) rate.permits;
        fullAt[caller] = Math.max(fullAt[caller], (double) micros) + interval;
        return (int) Math.ceil((fullAt[caller] - (double) micros) / interval - 1e-6);
    }

    private void slide(int caller, long millis) {
        for (LongBuffer first; (first = recent.peekFirst()) != null && oldest < first.position(); ) {
            long request = first.get(oldest);
            if ((request >>> CALLER_BITS) > millis - rate.periodMicros / 1000) {
                break;
            }
            inWindow.add((int) (request & ((1 << CALLER_BITS) - 1)), -1);
            if (++oldest == CHUNK) {
                recent.removeFirst();
                oldest = 0;
            }
        }
        if (recent.isEmpty() || !recent.getLast().hasRemaining()) {
            recent.addLast(LongBuffer.allocate(CHUNK));
        }
        recent.getLast().put((millis << CALLER_BITS) | caller);
    }

    /** Call it after the last request. */
    private int[] sorted() {
        if (sorted == null) {
            recent.clear();
            sorted = peaks.callers().map(peaks::get).sorted().toArray();
        }
        return sorted;
    }

    /** In permits, the peak that this share of the callers stayed within. */
    long percentile(double share) {
        int[] all = sorted();
        return all.length == 0 ? 0 : all[Math.max(0, (int) Math.ceil(share * all.length - 1e-9) - 1)] * cost;
    }

    /** How many callers had a peak above one number of permits, and up to another. */
    long callersBetween(long above, long upTo) {
        return IntStream.of(sorted())
                .filter(peak -> peak * cost > above && peak * cost <= upTo)
                .count();
    }

    /** In permits, the highest peak of those that are at most so high, once a few of the highest are left out. */
    long highestUpTo(long permits, long leftOut) {
        int[] all = sorted();
        return IntStream.of(all)
                .limit(Math.max(0, all.length - leftOut))
                .mapToLong(peak -> peak * cost)
                .filter(peak -> peak <= permits)
                .max()
                .orElse(0);
    }
}
