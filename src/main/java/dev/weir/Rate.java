package dev.weir;

import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A number of permits in a period, such as {@code 100/min} or {@code 5/s burst 20}. Immutable.
 *
 * <pre>{@code
 * Rate rate = Rate.of(5, Duration.ofSeconds(1)).withBurst(20);   // equals Rate.parse("5/s burst 20")
 * }</pre>
 */
public final class Rate {
    private static final Duration LONGEST_MONTH = Duration.ofDays(31);

    private final long permits;
    private final Duration period;
    /** Zero unless the period is a month. */
    private final int firstDay;

    private final long burst;

    private Rate(long permits, Duration period, int firstDay, long burst) {
        this.permits = Bounds.count("the limit", permits);
        this.period = Bounds.period(period);
        this.firstDay = firstDay;
        this.burst = burst;
    }

    /**
     * Reads one rate as people write it: {@code 100/min}, {@code 100 per minute}, {@code 5/5min}, {@code 10r/s}.
     *
     * @param text the rate
     * @return the rate
     * @throws IllegalArgumentException if the text is not exactly one rate; the message says what to write
     */
    public static Rate parse(String text) {
        List<Rate> rates = RateSyntax.parse(text);
        if (rates.size() != 1) {
            throw new IllegalArgumentException("expected exactly one rate, such as \"100/min\"");
        }
        return rates.get(0);
    }

    /**
     * Makes a rate.
     *
     * @param permits from 0, which refuses all, to 10<sup>12</sup>
     * @param period whole milliseconds, from 1 ms to 366 days
     * @return the rate
     */
    public static Rate of(long permits, Duration period) {
        return new Rate(permits, period, 0, 0);
    }

    /**
     * Makes a quota for each calendar month.
     *
     * @param permits from 0 to 10<sup>12</sup>
     * @return the rate
     */
    public static Rate perMonth(long permits) {
        return perMonth(permits, 1);
    }

    /**
     * Makes a quota for each month of a billing cycle, such as {@code 1000/month from 15}.
     *
     * @param permits from 0 to 10<sup>12</sup>
     * @param firstDay the day on which each month begins, from 1 to 31; a shorter month takes its last day
     * @return the rate
     */
    public static Rate perMonth(long permits, int firstDay) {
        if (firstDay < 1 || firstDay > LONGEST_MONTH.toDays()) {
            throw new IllegalArgumentException("a month begins on a day from 1 to 31, as in \"1000/month from 15\"");
        }
        return new Rate(permits, LONGEST_MONTH, firstDay, 0);
    }

    /**
     * Makes this rate a token bucket.
     *
     * @param tokens how many tokens the bucket holds, from 1 to 10<sup>12</sup>
     * @return a rate like this one, with that burst
     */
    public Rate withBurst(long tokens) {
        if (isMonthly()) {
            throw new IllegalArgumentException(
                    "a monthly quota takes no burst; add a second rate, as in \"5/s burst 20, 10000/month\"");
        }
        if (permits == 0 || tokens == 0) {
            throw new IllegalArgumentException("a burst and its rate are at least 1; \"0/s\" alone refuses all");
        }
        return new Rate(permits, period, 0, Bounds.count("the burst", tokens));
    }

    /** {@return the permits in each period} */
    public long permits() {
        return permits;
    }

    /** {@return the period; for a monthly rate, the longest month} */
    public Duration period() {
        return period;
    }

    /** {@return whether the period is a calendar month} */
    public boolean isMonthly() {
        return firstDay > 0;
    }

    /** {@return the day on which each month begins, if the period is a month} */
    public OptionalInt firstDayOfMonth() {
        return isMonthly() ? OptionalInt.of(firstDay) : OptionalInt.empty();
    }

    /** {@return the burst, if the rate names one} */
    public OptionalLong burst() {
        return burst == 0 ? OptionalLong.empty() : OptionalLong.of(burst);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Rate that
                && permits == that.permits
                && period.equals(that.period)
                && firstDay == that.firstDay
                && burst == that.burst;
    }

    @Override
    public int hashCode() {
        return Objects.hash(permits, period, firstDay, burst);
    }

    /** {@return the rate as {@link #parse} reads it} */
    @Override
    public String toString() {
        String span = isMonthly() ? "month" : Durations.format(period).replaceFirst("^1(?=\\D)", "");
        return permits + "/" + span + (firstDay > 1 ? " from " + firstDay : "") + (burst == 0 ? "" : " burst " + burst);
    }
}
