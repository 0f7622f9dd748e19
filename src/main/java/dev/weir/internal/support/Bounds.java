package dev.weir.internal.support;

import java.time.Duration;

/** Weir's stated limits on numbers. Within them, all arithmetic is exact in Java and in Lua. */
public final class Bounds {
    public static final long MAX_COUNT = 1_000_000_000_000L;
    public static final int MAX_RATES = 8;
    public static final Duration MAX_SPAN = Duration.ofDays(366);

    /** Waits stop at 100 years, so that a moment that far ahead still fits a Lua number. */
    public static final long LONGEST_WAIT_MICROS = 3_155_760_000_000_000L;

    private Bounds() {}

    public static long count(String what, long value) {
        if (value < 0 || value > MAX_COUNT) {
            throw new IllegalArgumentException(what + " must be from 0 to 10^12");
        }
        return value;
    }

    public static Duration period(Duration period) {
        if (period.compareTo(Duration.ofMillis(1)) < 0
                || period.compareTo(MAX_SPAN) > 0
                || period.toNanos() % 1_000_000 != 0) {
            throw new IllegalArgumentException("the period must be whole milliseconds, from 1 ms to 366 days");
        }
        return period;
    }

    public static Duration span(String what, Duration span) {
        if (span.isNegative() || span.compareTo(MAX_SPAN) > 0) {
            throw new IllegalArgumentException(what + " must be from 0 to 366 days");
        }
        return span;
    }
}
