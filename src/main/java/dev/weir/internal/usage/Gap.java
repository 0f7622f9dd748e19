package dev.weir.internal.usage;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Days whose usage may not be whole, with both ends included. The cause has no comma, so it is one cell of a CSV file.
 */
public record Gap(LocalDate from, LocalDate to, String cause) {
    public static final String NO_ROOM = "a node had no room for the usage of some callers";

    public static final String DELETED = "usage was deleted under a shorter keep-usage";

    /** All days up to the one on which counting began. */
    public static Gap before(Instant since, ZoneId zone, String where) {
        return new Gap(
                LocalDate.MIN,
                LocalDate.ofInstant(since, zone),
                where + " has counted only since " + since.truncatedTo(ChronoUnit.SECONDS));
    }

    /** What falls on some days of these gaps, in order, with those of one cause joined where they touch. */
    public static List<Gap> within(LocalDate from, LocalDate to, Collection<Gap> gaps) {
        List<Gap> joined = new ArrayList<>();
        gaps.stream()
                .map(gap -> new Gap(
                        Collections.max(List.of(gap.from, from)), Collections.min(List.of(gap.to, to)), gap.cause))
                .filter(gap -> !gap.from.isAfter(gap.to))
                .sorted(Comparator.comparing(Gap::cause).thenComparing(Gap::from))
                .forEach(gap -> {
                    Gap last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
                    if (last == null
                            || !last.cause.equals(gap.cause)
                            || last.to.plusDays(1).isBefore(gap.from)) {
                        joined.add(gap);
                    } else if (gap.to.isAfter(last.to)) {
                        joined.set(joined.size() - 1, new Gap(last.from, gap.to, gap.cause));
                    }
                });
        joined.sort(Comparator.comparing(Gap::from));
        return joined;
    }

    @Override
    public String toString() {
        return from + (to.equals(from) ? "" : " to " + to) + ": " + cause;
    }
}
