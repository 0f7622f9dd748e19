package dev.weir.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.internal.support.Durations;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** A rate with its algorithm chosen, in the units that the stores count in. */
public final class CompiledRate {
    /** The rate as the user wrote it. */
    public final Rate written;
    /** Never {@code AUTO}. */
    public final Algorithm algorithm;

    public final long permits;
    /** The most that can be in use: the burst, or else the permits. */
    public final long capacity;

    public final long periodMicros;
    /** The period as text: {@code 1s}, {@code 5min}, {@code 1month}. */
    public final String span;
    /** Names the state that this rate reads. It leaves the limit out, so that changing the limit keeps usage. */
    public final String shape;

    /** What response headers call it, once one has. Any thread would work out the same. */
    public @Nullable String headerName;

    private final @Nullable CalendarUnit unit;
    private final ZoneId zone;

    public CompiledRate(Rate rate, Algorithm named, ZoneId zone) {
        this.written = rate;
        this.algorithm = choose(rate, named);
        this.permits = rate.permits();
        this.capacity = rate.burst().orElse(permits);
        this.periodMicros = Durations.micros(rate.period());
        // Callers with rates of their own have one of these each, and nearly all have the same few periods.
        this.span = (rate.isMonthly() ? "1month" : Durations.format(rate.period())).intern();
        this.shape = (code(algorithm) + ":" + span).intern();
        this.unit = algorithm == Algorithm.CALENDAR ? CalendarUnit.of(rate) : null;
        this.zone = zone;
    }

    private static Algorithm choose(Rate rate, Algorithm named) {
        if (rate.isMonthly()) {
            return Algorithm.CALENDAR;
        }
        if (rate.burst().isPresent()) {
            return Algorithm.TOKEN_BUCKET;
        }
        return named == Algorithm.AUTO ? Algorithm.SLIDING_WINDOW : named;
    }

    private static String code(Algorithm algorithm) {
        return switch (algorithm) {
            case AUTO, SLIDING_WINDOW -> "sw";
            case FIXED_WINDOW -> "fw";
            case TOKEN_BUCKET -> "tb";
            case CALENDAR -> "cal";
            case REDISSON -> "rr";
        };
    }

    /** Whether no wait could make room for this cost. */
    public boolean neverFits(long cost) {
        return cost > capacity || capacity == 0;
    }

    public boolean fits(long used, long cost) {
        return !neverFits(cost) && shortfall(used, cost) <= 0;
    }

    /** How many permits must return before this cost fits. */
    public long shortfall(long used, long cost) {
        return cost == 0 ? 0 : used + cost - capacity;
    }

    /** When the calendar window that holds a moment ends, both in microseconds since the epoch. */
    public long calendarEnd(long micros) {
        Instant end = requireNonNull(unit)
                .endOf(
                        Instant.EPOCH.plus(micros, ChronoUnit.MICROS),
                        zone,
                        written.firstDayOfMonth().orElse(1));
        return end.getEpochSecond() * 1_000_000;
    }
}
