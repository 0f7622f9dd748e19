package dev.weir.internal.support;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes lengths of time: {@code 250ms}, {@code 5 minutes}, {@code 1h30m}, {@code PT5M}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile(" ?(\\d[\\d_]{0,18}(?:\\.\\d{1,2})?)? ?([a-z]+)");
    private static final Pattern ISO = Pattern.compile("pt?\\d.*");
    private static final Pattern ISO_WEEKS = Pattern.compile("p(\\d+w)");

    private enum Unit {
        WEEK(Duration.ofDays(7), "w", "week", "weeks", "wk", "weekly"),
        DAY(Duration.ofDays(1), "d", "day", "days", "daily"),
        HOUR(Duration.ofHours(1), "h", "hour", "hours", "hr", "hrs", "hourly"),
        MINUTE(Duration.ofMinutes(1), "min", "m", "mins", "minute", "minutes"),
        SECOND(Duration.ofSeconds(1), "s", "sec", "secs", "second", "seconds"),
        MILLISECOND(Duration.ofMillis(1), "ms", "milli", "millis", "millisecond", "milliseconds", "msec");

        final long millis;
        final String symbol;
        final String spellings;

        Unit(Duration length, String... spellings) {
            this.millis = length.toMillis();
            this.symbol = spellings[0];
            this.spellings = String.join(",", spellings);
        }
    }

    private Durations() {}

    /** Reads a duration, which has a unit unless it is 0. */
    public static Duration parse(String typed) {
        String text = Text.lower(Text.tidy(typed));
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        if (ISO.matcher(text).matches()) {
            return parseIso(text);
        }
        BigDecimal millis = BigDecimal.ZERO;
        Matcher part = PART.matcher(text);
        int at = 0;
        do {
            if (!part.region(at, text.length()).lookingAt() || (at > 0 && part.group(1) == null)) {
                throw new IllegalArgumentException("expected a time with its unit, such as \"250ms\" or \"5min\"");
            }
            BigDecimal count =
                    new BigDecimal(requireNonNullElse(part.group(1), "1").replace("_", ""));
            millis = millis.add(count.multiply(BigDecimal.valueOf(unit(part.group(2)).millis)));
            at = part.end();
        } while (at < text.length());
        if (millis.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException("a time is whole milliseconds, such as \"250ms\"");
        }
        return Bounds.span(
                "a time",
                Duration.ofMillis(millis.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue()));
    }

    private static Duration parseIso(String text) {
        Matcher weeks = ISO_WEEKS.matcher(text);
        try {
            return weeks.matches() ? parse(weeks.group(1)) : Bounds.span("a time", Duration.parse(text));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("expected an ISO 8601 duration, such as \"PT5M\"", e);
        }
    }

    private static Unit unit(String word) {
        List<String> known = new ArrayList<>();
        for (Unit unit : Unit.values()) {
            List<String> spellings = Text.items(unit.spellings);
            if (spellings.contains(word)) {
                return unit;
            }
            known.addAll(spellings);
        }
        throw new IllegalArgumentException(Text.quote(word) + " is no known unit (ms, s, min, h, day, week; month"
                + " alone in a rate)" + Text.suggestion(word, known));
    }

    /** Writes a duration in the largest unit that divides it, up to days. Redis keys hold this text. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        for (Unit unit : EnumSet.range(Unit.DAY, Unit.SECOND)) {
            if (millis != 0 && millis % unit.millis == 0) {
                return millis / unit.millis + unit.symbol;
            }
        }
        return millis + "ms";
    }

    public static long micros(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    public static Duration ofMicros(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS);
    }

    /** Rounds up, or a punctual client is refused twice. */
    public static long secondsUp(Duration duration) {
        return duration.plusNanos(999_999_999).toSeconds();
    }
}
