package dev.weir.bench;

import dev.weir.testing.Local;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;

/** Threads that call a limiter as fast as it answers, each for a random one of its keys. */
final class Drive {
    private static final Duration ROUND = Duration.ofSeconds(2);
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
        double seconds = (double) (System.nanoTime() - drive.startedNanos.get()) / 1e9;
        long calls = shares.stream().mapToLong(Share::calls).sum();
        long admitted = shares.stream().mapToLong(Share::admitted).sum();
        long[] nanos = shares.stream().flatMapToLong(Share::nanos).sorted().toArray();
        String note = admitted != Math.min(calls, limit)
                ? "WRONG: " + admitted + " of " + calls
                : admitted == calls ? "all" : "exactly " + limit;
        return new Table.Round(
                (double) calls / seconds,
                (double) nanos[nanos.length / 2] / 1000,
                (double) nanos[(int) (nanos.length * 0.99)] / 1000,
                note);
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
