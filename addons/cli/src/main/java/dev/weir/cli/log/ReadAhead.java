package dev.weir.cli.log;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;

/** Has another thread read, sort and route while this one decides, since each is about half the work. */
final class ReadAhead<T> {
    private static final int BATCH = 1024;

    /** Gives requests to a reader for as long as that returns true. */
    interface Source<T> {
        LogCounts read(Predicate<T> reader) throws IOException;
    }

    /** An empty batch ends them. */
    private final BlockingQueue<List<T>> batches = new ArrayBlockingQueue<>(8);

    private List<T> filling = new ArrayList<>();
    private volatile boolean wanted = true;

    private ReadAhead() {}

    static <T> LogCounts of(Source<T> source, Predicate<T> reader) throws IOException {
        ReadAhead<T> ahead = new ReadAhead<>();
        FutureTask<LogCounts> reading = new FutureTask<>(() -> ahead.fill(source));
        Thread thread = new Thread(reading, "weir-reader");
        thread.setDaemon(true);
        thread.start();
        try {
            for (List<T> batch = ahead.batches.take(); !batch.isEmpty(); batch = ahead.batches.take()) {
                ahead.wanted = ahead.wanted && batch.stream().allMatch(reader);
            }
            return reading.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        } finally {
            thread.interrupt();
        }
    }

    private LogCounts fill(Source<T> source) throws IOException, InterruptedException {
        try {
            LogCounts counts = source.read(request -> {
                filling.add(request);
                return filling.size() < BATCH || handOver();
            });
            if (!filling.isEmpty()) {
                handOver();
            }
            return counts;
        } finally {
            batches.put(List.of());
        }
    }

    private boolean handOver() {
        try {
            batches.put(filling);
            filling = new ArrayList<>(BATCH);
            return wanted;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
