package dev.weir.admin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.http.internal.Answer;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Text;
import dev.weir.internal.usage.Gap;
import dev.weir.internal.usage.UsageBook;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A policy's usage by day and caller, as CSV. It is written as it is read, a part at a time, and ends with what it may
 * lack.
 */
final class UsageExport {
    private final UsageBook book;
    private final CompiledPolicy policy;
    private final LocalDate from;
    private final LocalDate to;
    private final LocalDate oldestKept;

    /** A wrong request is an {@link IllegalArgumentException}. */
    UsageExport(Engine engine, Command command) {
        this.book = engine.usage;
        this.policy = engine.policy(command.require("policy"));
        if (!policy.keepsUsage) {
            throw new IllegalArgumentException(
                    "policy " + Text.quote(policy.name()) + " keeps no usage; set its keep-usage, such as \"90d\"");
        }
        this.from = day(command, "from");
        LocalDate lastWanted = day(command, "to");
        if (lastWanted.isBefore(from)) {
            throw new IllegalArgumentException("\"to\" is before \"from\"");
        }
        MicroClock clock = engine.backend().clock();
        // Another node's clock may be in tomorrow already.
        this.to = Collections.min(List.of(lastWanted, policy.today(clock).plusDays(1)));
        this.oldestKept = policy.oldestKeptDay(clock);
    }

    private static LocalDate day(Command command, String name) {
        try {
            return LocalDate.parse(command.require(name).strip());
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(Text.quote(name) + " is a day, such as 2030-01-31", e);
        }
    }

    Answer answer() {
        return new Answer(
                200,
                Map.of(
                        "Content-Type",
                        "text/csv;charset=utf-8",
                        "Content-Disposition",
                        "attachment; filename=\"usage.csv\""),
                this::send);
    }

    /**
     * Nothing goes out until a buffer is full, so a store that is down from the start can still be answered with a 503.
     */
    private void send(OutputStream client) throws IOException {
        AtomicBoolean hasBegun = new AtomicBoolean();
        OutputStream out = new BufferedOutputStream(new FilterOutputStream(client) {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                hasBegun.set(true);
                client.write(bytes, from, length);
            }
        });
        try {
            writeTo(out);
        } catch (RateLimiterUnavailableException e) {
            if (!hasBegun.get()) {
                throw e;
            }
            // Not every server breaks the connection off, and half an export must not pass for a whole one.
            out.write(lineOf(new Gap(from, to, "the store stopped answering")).getBytes(UTF_8));
            out.flush();
            throw new IOException("The store stopped answering during an export of usage", e);
        }
        out.flush();
    }

    void writeTo(OutputStream out) throws IOException {
        out.write("day,policy,caller,used\r\n".getBytes(UTF_8));
        String name = cell(policy.name());
        List<Gap> gaps = new ArrayList<>(Gap.within(
                from,
                to,
                List.of(new Gap(LocalDate.MIN, oldestKept.minusDays(1), "keep-usage does not reach back so far"))));
        LocalDate first = Collections.max(List.of(from, oldestKept));
        try {
            if (!first.isAfter(to)) {
                gaps.addAll(book.read(
                        policy,
                        first,
                        to,
                        (day, totals) -> totals.forEach((caller, used) -> {
                            if (used > 0) {
                                write(day + "," + name + "," + cell(caller) + "," + used + "\r\n", out);
                            }
                        })));
            }
            gaps.forEach(gap -> write(lineOf(gap), out));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static String lineOf(Gap gap) {
        return "INCOMPLETE: " + gap + "\r\n";
    }

    private static void write(String row, OutputStream out) {
        try {
            out.write(row.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * A spreadsheet takes a cell that begins with one of four signs for a formula, and one after an apostrophe for
     * text.
     */
    private static String cell(String text) {
        String safe = "=+-@".indexOf(text.charAt(0)) >= 0 ? "'" + text : text;
        return safe.chars().anyMatch(c -> c == ',' || c == '"' || c == ';')
                ? '"' + safe.replace("\"", "\"\"") + '"'
                : safe;
    }
}
