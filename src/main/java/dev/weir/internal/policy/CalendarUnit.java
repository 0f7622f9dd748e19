package dev.weir.internal.policy;

import dev.weir.Rate;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;

/** The spans that a calendar quota can reset on. */
public enum CalendarUnit {
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH;

    static CalendarUnit of(Rate rate) {
        if (rate.isMonthly()) {
            return MONTH;
        }
        return switch (Durations.format(rate.period())) {
            case "1min" -> MINUTE;
            case "1h" -> HOUR;
            case "1d" -> DAY;
            case "7d" -> WEEK;
            default ->
                throw new IllegalArgumentException("the calendar algorithm counts by the minute, hour, day,"
                        + " week or month, as in \"1000/day\"; " + Text.quote(rate.toString())
                        + " needs a burst or another algorithm");
        };
    }

    /** The first boundary after a moment. */
    Instant endOf(Instant moment, ZoneId zone, int firstDayOfMonth) {
        LocalDate day = LocalDate.ofInstant(moment, zone);
        return switch (this) {
            case MINUTE -> endOfClockUnit(moment, zone, ChronoUnit.MINUTES);
            case HOUR -> endOfClockUnit(moment, zone, ChronoUnit.HOURS);
            case DAY -> midnight(day.plusDays(1), zone, moment);
            case WEEK -> midnight(day.with(TemporalAdjusters.next(DayOfWeek.MONDAY)), zone, moment);
            case MONTH -> midnight(nextMonthStart(day, firstDayOfMonth), zone, moment);
        };
    }

    private static LocalDate nextMonthStart(LocalDate after, int firstDay) {
        YearMonth month = YearMonth.from(after);
        if (after.getDayOfMonth() >= Math.min(firstDay, month.lengthOfMonth())) {
            month = month.plusMonths(1);
        }
        return month.atDay(Math.min(firstDay, month.lengthOfMonth()));
    }

    /** Under the moment's own offset, so that an hour that the clocks repeat is a window of its own. */
    private static Instant endOfClockUnit(Instant moment, ZoneId zone, ChronoUnit unit) {
        return moment.atZone(zone)
                .toOffsetDateTime()
                .truncatedTo(unit)
                .plus(1, unit)
                .toInstant();
    }

    private static Instant midnight(LocalDate day, ZoneId zone, Instant after) {
        ZonedDateTime start = day.atStartOfDay(zone);
        return (start.toInstant().isAfter(after) ? start : start.withLaterOffsetAtOverlap()).toInstant();
    }
}
