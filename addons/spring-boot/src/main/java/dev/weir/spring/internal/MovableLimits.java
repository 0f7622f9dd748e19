package dev.weir.spring.internal;

import dev.weir.memory.internal.MemoryBackend;
import dev.weir.runtime.internal.Application;
import dev.weir.spring.TestLimits;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.beans.factory.BeanFactory;

/** The limits of a test's application context, with the clock that they count by. */
final class MovableLimits implements TestLimits {
    private final BeanFactory beans;
    private final AtomicReference<Duration> ahead = new AtomicReference<>(Duration.ZERO);
    private volatile boolean isClockInUse;

    MovableLimits(BeanFactory beans) {
        this.beans = beans;
    }

    InstantSource takeClock() {
        isClockInUse = true;
        return () -> Instant.now().plus(ahead.get());
    }

    /** False if Weir does not run in this context, or counts in a store that is not the test's own. */
    boolean resetIfOwn() {
        if (!isClockInUse) {
            return false;
        }
        ((MemoryBackend) beans.getBean(Application.Member.class).weir().engine.backend()).resetAll();
        ahead.set(Duration.ZERO);
        return true;
    }

    @Override
    public void reset() {
        if (!resetIfOwn()) {
            throw notInMemory();
        }
    }

    @Override
    public void advance(Duration time) {
        if (!isClockInUse) {
            throw notInMemory();
        }
        if (time.isNegative()) {
            throw new IllegalArgumentException("the clock only moves ahead; reset puts it back");
        }
        ahead.accumulateAndGet(time, Duration::plus);
    }

    private static IllegalStateException notInMemory() {
        return new IllegalStateException(
                "This test's limits are not counted in Weir's own memory. Set its Redis or database to nothing, and offer no Store or RedissonClient bean.");
    }
}
