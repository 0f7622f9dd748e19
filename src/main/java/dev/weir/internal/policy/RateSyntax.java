package dev.weir.internal.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.Rate;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes lists of rates: {@code 20/s burst 50, 1000 per hour}. */
public final class RateSyntax {
    private static final String NUMBER = "(\\d[\\d_]*+)";
    private static final Pattern RATE = Pattern.compile(NUMBER
            + " ?(?:r|reqs?|requests?|calls?|times)?(?: ?/ ?| (?:per|every|each|an?|in) )(.+?)"
            + "(?: \\(?burst ?[=:]? ?" + NUMBER + "\\)?)?");
    private static final Pattern SEPARATOR = Pattern.compile("[,;]| and ");
    private static final Pattern SPLIT_NUMBER = Pattern.compile("\\d+|\\d+[., ']\\d.*|0\\d\\d\\D.*");
    private static final Pattern MONTH = Pattern.compile("(?:(?:1 ?)?(?:months?|monthly|mo|mon)|p1m)"
            + "(?: \\(?from (?:the |day )?(\\d{1,9})(?:st|nd|rd|th|\\.)?\\)?)?");
    private static final int LONGEST = 1000;

    private RateSyntax() {}

    /** Reads the rates of a policy; none means unlimited. */
    public static List<Rate> parse(String typed) {
        if (typed.length() > LONGEST) {
            throw new IllegalArgumentException("rates take at most " + LONGEST + " characters");
        }
        String text = Text.lower(Text.tidy(typed));
        if (text.equals("unlimited")) {
            return List.of();
        }
        if (text.strip().matches("\\d{1,13}")) {
            throw new IllegalArgumentException(
                    "a number alone has no period; expected a rate such as \"" + text.strip() + "/min\"");
        }
        List<Rate> rates = SEPARATOR
                .splitAsStream(text)
                .filter(piece -> !piece.isBlank())
                .map(piece -> parseOne(piece.strip()))
                .toList();
        if (rates.isEmpty()) {
            throw notARate();
        }
        return rates;
    }

    private static Rate parseOne(String text) {
        if (SPLIT_NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException("each rate is a whole number and a period, and a separator inside"
                    + " the number is ambiguous; write \"1000/day\" or \"1_000/day\"");
        }
        Matcher match = RATE.matcher(text);
        if (!match.matches()) {
            throw notARate();
        }
        long permits = count(match.group(1));
        String period = match.group(2);
        Matcher month = MONTH.matcher(period);
        if (!month.matches() && period.contains(" from")) {
            throw new IllegalArgumentException(
                    "only a month can begin on a day of its own, as in \"1000/month from 15\"");
        }
        Rate rate = month.matches()
                ? Rate.perMonth(permits, Integer.parseInt(requireNonNullElse(month.group(1), "1")))
                : Rate.of(permits, period(period));
        return match.group(3) == null ? rate : rate.withBurst(count(match.group(3)));
    }

    private static Duration period(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("in a rate such as \"100/min\" or \"5/5min\", " + e.getMessage(), e);
        }
    }

    /** Reads a whole number, which may have underscores. One too large for a long stays too large. */
    public static long count(String typed) {
        String digits = Text.tidy(typed).replace("_", "");
        if (!digits.matches("\\d{1,1000}")) {
            throw new IllegalArgumentException("expected a whole number, such as \"16\" or \"100_000\"");
        }
        return new BigInteger(digits).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    private static IllegalArgumentException notARate() {
        return new IllegalArgumentException(
                "expected a rate, such as \"100/min\", \"5/5min\", \"20/s burst 50, 1000/h\" or \"unlimited\"");
    }

    public static String format(List<Rate> rates) {
        return rates.isEmpty()
                ? "unlimited"
                : rates.stream().map(Rate::toString).collect(joining(", "));
    }
}
