package dev.weir.cli.log;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the moments that logs have: as in the Common format, as in ISO 8601, or as a number since the epoch. */
public final class Times {
    private static final DateTimeFormatter COMMON = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("d/MMM/uuuu:HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .appendPattern("[ Z]")
            .toFormatter(Locale.US);
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[ ][XXX][XX]")
            .toFormatter(Locale.US);
    private static final Pattern NUMBER = Pattern.compile("\\d{10}(?:\\.\\d{1,12})?|\\d{13}|\\d{16}|\\d{19}");
    private static final int MOST_REMEMBERED = 1024;

    /** Many lines share a second, and parsing it is the slowest step. */
    private final Map<String, Long> known = new HashMap<>();

    private final ZoneId zone;
    private volatile boolean hasAssumedZone;

    /** The zone is for a time that has no offset. */
    public Times(ZoneId zone) {
        this.zone = zone;
    }

    /** For a form that says itself that its times are in UTC. */
    Times inUtc() {
        return new Times(ZoneOffset.UTC);
    }

    public boolean hasAssumedZone() {
        return hasAssumedZone;
    }

    /** Microseconds since the epoch; negative if the text is no moment. */
    long micros(String text) {
        if (known.size() > MOST_REMEMBERED) {
            known.clear();
        }
        return known.computeIfAbsent(text, this::parse);
    }

    private long parse(String written) {
        String text =
                written.startsWith("[") && written.endsWith("]") ? written.substring(1, written.length() - 1) : written;
        try {
            if (NUMBER.matcher(text).matches()) {
                // Seconds have ten digits, so the number of digits tells the unit.
                return Long.parseLong((text.replace(".", "") + "000000").substring(0, 16));
            }
            boolean isIso = text.length() > 11 && text.charAt(4) == '-';
            TemporalAccessor parsed = isIso
                    ? ISO.parse(text.substring(0, 10) + "T" + text.substring(11).replace(',', '.'))
                    : COMMON.parse(text);
            boolean hasOffset = parsed.isSupported(ChronoField.OFFSET_SECONDS);
            if (!hasOffset) {
                hasAssumedZone = true;
            }
            Instant moment = hasOffset
                    ? Instant.from(parsed)
                    : LocalDateTime.from(parsed).atZone(zone).toInstant();
            return Math.addExact(Math.multiplyExact(moment.getEpochSecond(), 1_000_000), moment.getNano() / 1000);
        } catch (DateTimeException | ArithmeticException e) {
            return -1;
        }
    }
}
