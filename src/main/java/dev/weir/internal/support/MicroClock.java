package dev.weir.internal.support;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Time in microseconds. The system's is read from the monotonic clock, so that setting the date grants nothing. */
public final class MicroClock {
    public static final MicroClock SYSTEM = new MicroClock(InstantSource.system());

    private final @Nullable InstantSource given;
    private final long startNanos = System.nanoTime();

    public MicroClock(InstantSource source) {
        this.given = source.equals(InstantSource.system()) ? null : source;
    }

    public long now() {
        if (given == null) {
            return (System.nanoTime() - startNanos) / 1000;
        }
        Instant instant = given.instant();
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    }

    /** The date at a moment that was just read, in microseconds since the epoch. */
    public long date(long now) {
        return given == null ? System.currentTimeMillis() * 1000 : now;
    }

    public Instant instant() {
        return Instant.EPOCH.plus(date(now()), ChronoUnit.MICROS);
    }

    /** Whether someone else sets this clock, so that it can jump at any moment. */
    public boolean canJump() {
        return given != null;
    }
}
