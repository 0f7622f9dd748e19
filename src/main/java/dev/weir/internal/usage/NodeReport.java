package dev.weir.internal.usage;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a node says of one policy's usage. It is written whole each time, so it also heals a ledger that has lost it.
 *
 * @param round rises each time that the node has sent all it had
 * @param through the store has all that the node served before this
 * @param hasStopped whether the node will serve no more
 * @param keep the node's {@code keep-usage}
 * @param batches how many the store has confirmed, by day
 * @param losses the days for which the node knows that something may be missing
 */
record NodeReport(
        long round,
        Instant through,
        boolean hasStopped,
        Duration keep,
        Map<LocalDate, Long> batches,
        Map<LocalDate, Loss> losses) {
    /** The names are part of the stored format. */
    enum Loss {
        NO_ROOM(Gap.NO_ROOM),
        STOPPED("a node stopped before it could send its last usage"),
        STARTED_ALONE(
                "a node started while the store did not answer; any that also stopped in that time is not counted");

        final String cause;

        Loss(String cause) {
            this.cause = cause;
        }
    }

    /**
     * The first four as numbers and a boolean, and then {@code day=batches} and {@code day=LOSS}, all between spaces.
     */
    String format() {
        return Stream.of(
                        Stream.<Object>of(round, through.toEpochMilli(), hasStopped, keep.toMillis()),
                        batches.entrySet().stream(),
                        losses.entrySet().stream())
                .flatMap(fields -> fields)
                .map(Object::toString)
                .collect(joining(" "));
    }

    static NodeReport parse(String text) {
        List<String> fields = List.of(text.split(" ", -1));
        Map<LocalDate, Long> batches = new HashMap<>();
        Map<LocalDate, Loss> losses = new HashMap<>();
        for (String field : fields.subList(4, fields.size())) {
            LocalDate day = LocalDate.parse(field.substring(0, field.indexOf('=')));
            String value = field.substring(field.indexOf('=') + 1);
            if (Character.isDigit(value.charAt(0))) {
                batches.put(day, Long.parseLong(value));
            } else {
                losses.put(day, Loss.valueOf(value));
            }
        }
        return new NodeReport(
                Long.parseLong(fields.get(0)),
                Instant.ofEpochMilli(Long.parseLong(fields.get(1))),
                Boolean.parseBoolean(fields.get(2)),
                Duration.ofMillis(Long.parseLong(fields.get(3))),
                batches,
                losses);
    }
}
