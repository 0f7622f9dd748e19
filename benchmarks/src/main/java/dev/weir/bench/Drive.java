package dev.weir.bench;

import dev.weir.testing.Local;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;

/** Ways to load a limiter for one round: flat out, at a fixed rate, or without waiting for answers. */
final class Drive {
    private static final Duration ROUND = Duration.ofSeconds(2);
    private static final Duration PACED_ROUND = Duration.ofSeconds(3);

    /** Reading the clock costs as much as the quickest calls, so only some are timed. */
    private static final int TIME_EVERY = 16;

    private static final int SAMPLES_A_THREAD = 4096;

    private record Share(long calls, long admitted, LongStream nanos) {}

    private final AtomicLong startedNanos = new AtomicLong();
    private volatile boolean running = true;

    private Drive() {}

    /** {@code limit} is what the keys together should admit. */
    static Table.Round measure(IntPredicate limiter, int keys, int threads, long limit) {
        Drive drive = new Drive();
        List<Share> shares = Local.race(threads, thread -> drive.work(limiter, keys));
        long nanos = System.nanoTime() - drive.startedNanos.get();
        long calls = shares.stream().mapToLong(Share::calls).sum();
        return Table.Round.of(
                calls,
                nanos,
                shares.stream().flatMapToLong(Share::nanos),
                note(calls, shares.stream().mapToLong(Share::admitted).sum(), limit));
    }

    private static String note(long calls, long admitted, long limit) {
        return admitted != Math.min(calls, limit)
                ? "WRONG: " + admitted + " of " + calls
                : admitted == calls ? "all" : "exactly " + limit;
    }

    /** Threads take turns at a fixed rate. A call's time runs from when it was due, so a stall counts for all that it holds up. */
    static Table.Round paced(IntPredicate callOfThread, int threads, int perSecond) {
        long gapNanos = 1_000_000_000L / perSecond;
        long start = System.nanoTime() + 50_000_000;
        long[] nanos = new long[(int) (PACED_ROUND.toNanos() / gapNanos)];
        LongAdder admitted = new LongAdder();
        Local.race(threads, thread -> {
            for (int call = thread; call < nanos.length; call += threads) {
                long due = start + call * gapNanos;
                for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
                    LockSupport.parkNanos(left);
                }
                admitted.add(callOfThread.test(thread) ? 1 : 0);
                nanos[call] = System.nanoTime() - due;
            }
            return true;
        });
        return Table.Round.of(
                nanos.length,
                System.nanoTime() - start,
                Arrays.stream(nanos),
                note(nanos.length, admitted.sum(), Long.MAX_VALUE));
    }

    /** This one thread keeps so many calls in flight. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure counts as not admitted.
    static Table.Round inFlight(IntFunction<CompletionStage<Boolean>> limiter, int keys, int most) {
        Semaphore room = new Semaphore(most);
        LongAdder admitted = new LongAdder();
        Queue<Long> nanos = new ConcurrentLinkedQueue<>();
        long start = System.nanoTime();
        long calls = 0;
        for (long now = start; now - start < ROUND.toNanos(); now = System.nanoTime()) {
            room.acquireUninterruptibly();
            long sent = now;
            boolean timed = calls++ % TIME_EVERY == 0;
            limiter.apply(ThreadLocalRandom.current().nextInt(keys)).whenComplete((allowed, failure) -> {
                admitted.add(failure == null && allowed ? 1 : 0);
                if (timed) {
                    nanos.add(System.nanoTime() - sent);
                }
                room.release();
            });
        }
        room.acquireUninterruptibly(most);
        return Table.Round.of(
                calls,
                System.nanoTime() - start,
                nanos.stream().mapToLong(Long::longValue),
                note(calls, admitted.sum(), Long.MAX_VALUE));
    }

    private Share work(IntPredicate limiter, int keys) {
        startedNanos.compareAndSet(0, System.nanoTime());
        long end = startedNanos.get() + ROUND.toNanos();
        long[] nanos = new long[SAMPLES_A_THREAD];
        long calls = 0;
        long admitted = 0;
        long samples = 0;
        while (running) {
            boolean timed = calls++ % TIME_EVERY == TIME_EVERY - 1;
            long before = timed ? System.nanoTime() : 0;
            admitted += limiter.test(ThreadLocalRandom.current().nextInt(keys)) ? 1 : 0;
            if (timed) {
                long after = System.nanoTime();
                nanos[(int) (samples++ % SAMPLES_A_THREAD)] = after - before;
                if (after - end > 0) {
                    running = false;
                }
            }
        }
        return new Share(calls, admitted, Arrays.stream(nanos, 0, (int) Math.min(samples, SAMPLES_A_THREAD)));
    }
}
