package dev.weir.cli;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Writes for a person at a terminal. */
final class Terminal {
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\\n]]");
    private static final int BAR = 40;

    private Terminal() {}

    /** Spells out what a terminal would act on, such as an escape or a change of direction. */
    static String safe(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    static String count(long number) {
        return String.format(Locale.US, "%,d", number);
    }

    static String several(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    static String share(long part, long whole) {
        return String.format(Locale.US, "%.2f%%", whole == 0 ? 0 : 100.0 * (double) part / (double) whole);
    }

    /** Draws a share on one line, and clears it at 1. Where there is no terminal, it draws nothing. */
    static DoubleConsumer progressBar(PrintWriter err) {
        return !CommandLine.Help.Ansi.AUTO.enabled()
                ? share -> {}
                : share -> {
                    int done = (int) (share * BAR);
                    err.print(
                            share >= 1
                                    ? "\r" + " ".repeat(BAR + 8) + "\r"
                                    : "\r[" + "#".repeat(done) + "-".repeat(BAR - done) + "] " + (int) (share * 100)
                                            + "%");
                    err.flush();
                };
    }
}
