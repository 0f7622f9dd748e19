package dev.weir.cli.log;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The requests of one file, in the order of its lines. */
final class LogFile implements Closeable {
    private static final int SAMPLE_LENGTH = 160;

    final Lines lines;

    /** How far the file has come: the earlier of its last two requests, so that one wrong date lets go of nothing. */
    long micros = Long.MIN_VALUE;

    private long previousMicros = Long.MIN_VALUE;

    private final String name;
    private final LineFormat format;
    private final LogCounts counts;
    private final Wrappers wrappers = new Wrappers();
    private boolean isWrapped;
    private String previous = "";
    private @Nullable String firstUnreadable;

    LogFile(String name, Path path, LineFormat format, LogCounts counts) throws IOException {
        this.name = name;
        this.lines = new Lines(path);
        this.format = format;
        this.counts = counts;
    }

    /** Null at the end. */
    @Nullable
    LoggedRequest next() throws IOException {
        for (String raw; (raw = lines.next()) != null; ) {
            String written = Text.withoutMark(raw).strip();
            // Most logs have no wrapper, and a pattern of the user's may begin like one.
            LoggedRequest request = isWrapped ? null : read(written);
            String line = request != null
                    ? written
                    : wrappers.unwrap(Text.withoutMark(raw).stripLeading());
            if (line == null || line.isBlank() || format.takeDirective(line)) {
                continue;
            }
            counts.lines++;
            if (request == null) {
                line = line.strip();
                request = read(line);
                isWrapped |= request != null && !line.equals(written);
            }
            if (request != null) {
                previous = line;
                micros = Math.min(previousMicros, request.micros());
                previousMicros = request.micros();
                return request.at(name, lines.number);
            }
            String sample =
                    name + ", line " + lines.number + ": " + line.substring(0, Math.min(line.length(), SAMPLE_LENGTH));
            firstUnreadable = requireNonNullElse(firstUnreadable, sample);
            counts.addUnreadable(sample);
        }
        if (lines.brokeOff) {
            counts.notes.add(name + " breaks off. What was readable of it has been replayed.");
        }
        if (previous.isEmpty() && firstUnreadable != null) {
            throw new IllegalArgumentException("no line can be read in " + firstUnreadable + "\n" + Logs.EXPECTED);
        }
        return null;
    }

    private @Nullable LoggedRequest read(String line) {
        return lines.isTooLong || mayBeCut(line) ? null : format.read(line);
    }

    /** A server may be writing the last line. It counts if it has as many quoted fields as the one before it. */
    private boolean mayBeCut(String line) {
        return !lines.isEnded
                && !previous.isEmpty()
                && (format.endsInBareField() || (!line.endsWith("}") && quotesIn(line) < quotesIn(previous)));
    }

    private static long quotesIn(String line) {
        return line.replace("\\\"", "").chars().filter(c -> c == '"').count();
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
