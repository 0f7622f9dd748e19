package dev.weir.redis.internal;

import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiter;
import dev.weir.RateLimiterUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Threads that keep deciding for many callers while a test harms Redis. */
final class Load implements AutoCloseable {
    private static final int THREADS = 16;

    private final AtomicLong worstNanos = new AtomicLong();
    private final List<Throwable> surprises = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final String story;
    private final int threadsBefore;
    private volatile boolean running = true;

    /** Calls the policies "local", "allow" and "deny". */
    Load(String story, RateLimiter limiter) {
        this.story = story;
        for (int i = 0; i < THREADS; i++) {
            String policy = List.of("local", "allow", "deny").get(i % 3);
            threads.add(new Thread(() -> {
                while (running) {
                    decide(limiter, policy);
                    LockSupport.parkNanos(2_000_000);
                }
            }));
        }
        threads.forEach(Thread::start);
        this.threadsBefore = Thread.activeCount();
    }

    private void decide(RateLimiter limiter, String policy) {
        long start = System.nanoTime();
        try {
            limiter.tryAcquire(policy, "load" + ThreadLocalRandom.current().nextInt(5000));
        } catch (RuntimeException e) {
            if (!(e instanceof RateLimiterUnavailableException && policy.equals("deny"))) {
                surprises.add(e);
            }
        }
        worstNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
    }

    @Override
    public void close() throws InterruptedException {
        int threadsNow = Thread.activeCount();
        running = false;
        for (Thread thread : threads) {
            thread.join(5000);
        }
        System.out.println(story + ": worst wait " + worstNanos.get() / 1_000_000 + " ms");
        assertThat(surprises).isEmpty();
        // A connection that is being replaced has threads of its own for some seconds.
        assertThat(threadsNow).as("threads").isLessThanOrEqualTo(threadsBefore + 8);
        assertThat(threads).noneMatch(Thread::isAlive);
        // Far above the timeout, so that only a hang fails it and a busy machine does not.
        assertThat(ofNanos(worstNanos.get())).isLessThan(ofSeconds(2));
    }
}
