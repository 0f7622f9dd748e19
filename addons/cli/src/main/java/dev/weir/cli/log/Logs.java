package dev.weir.cli.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Several logs as one, sorted by time. It always reads on in the file that is furthest behind, and holds a request back
 * until every file is five minutes past it. Requests of one moment keep the order of their lines.
 */
public final class Logs {
    public static final String EXPECTED = """
            Expected UTF-8 lines with an address, a time, and a request, such as
              203.0.113.7 - - [31/Jan/2030:18:00:00 +0000] "GET /api/orders HTTP/1.1" 200 512
              {"time":"2030-01-31T18:00:00Z","remote_addr":"203.0.113.7","method":"GET","uri":"/api/orders","status":200}
            or those of HAProxy, Envoy, IIS, CloudFront or an AWS load balancer.
            For another form, give the server's pattern with --format.""";

    private static final int LINES_BETWEEN_PROGRESS = 10_000;

    private final List<Map.Entry<String, Path>> files;
    private final Supplier<LineFormat> format;
    private final DoubleConsumer progress;

    /** {@code files} has each one's name for messages. {@code progress} is told the share of the bytes that is read. */
    public Logs(List<Map.Entry<String, Path>> files, Supplier<LineFormat> format, DoubleConsumer progress) {
        this.files = files;
        this.format = format;
        this.progress = progress;
    }

    /**
     * Reads from the start, for as long as {@code reader} returns true. {@code prepare} runs ahead of that, on another
     * thread.
     */
    public <T> LogCounts read(Function<LoggedRequest, T> prepare, Predicate<T> reader) throws IOException {
        return ReadAhead.of(ahead -> readHere(line -> ahead.test(prepare.apply(line))), reader);
    }

    private LogCounts readHere(Predicate<LoggedRequest> reader) throws IOException {
        LogCounts counts = new LogCounts();
        List<LogFile> open = new ArrayList<>();
        try {
            long bytes = 0;
            for (Map.Entry<String, Path> file : files) {
                open.add(new LogFile(file.getKey(), file.getValue(), format.get(), counts));
                bytes += Files.size(file.getValue());
            }
            merge(open, bytes, counts, reader);
        } finally {
            for (LogFile file : open) {
                file.close();
            }
        }
        progress.accept(1);
        if (counts.lines == 0) {
            throw new IllegalArgumentException("the logs are empty.\n" + EXPECTED);
        }
        return counts;
    }

    private void merge(List<LogFile> open, long bytes, LogCounts counts, Predicate<LoggedRequest> reader)
            throws IOException {
        Queue<LogFile> behind = new PriorityQueue<>(Comparator.comparingLong(file -> file.micros));
        behind.addAll(open);
        HeldRequests held = new HeldRequests();
        long reached = Long.MIN_VALUE;
        for (long number = 0; !behind.isEmpty(); number++) {
            LogFile file = behind.remove();
            LoggedRequest request = file.next();
            if (request != null) {
                held.add(request);
                behind.add(file);
            }
            long settled = behind.isEmpty() ? Long.MAX_VALUE : behind.element().micros;
            for (LoggedRequest next; (next = held.takeSettled(settled)) != null; ) {
                counts.late += next.micros() < reached ? 1 : 0;
                reached = Math.max(reached, next.micros());
                if (!reader.test(next)) {
                    return;
                }
            }
            if (number % LINES_BETWEEN_PROGRESS == LINES_BETWEEN_PROGRESS - 1) {
                tellProgress(open, bytes);
            }
        }
    }

    private void tellProgress(List<LogFile> open, long bytes) throws IOException {
        long read = 0;
        for (LogFile file : open) {
            read += file.lines.bytesRead();
        }
        progress.accept((double) read / (double) (bytes + 1));
    }
}
