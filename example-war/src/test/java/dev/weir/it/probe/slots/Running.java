package dev.weir.it.probe.slots;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** Counts the handlers that are at work, by a file for each, so that two servers share one count. */
public final class Running implements AutoCloseable {
    private final File mark;
    /** How many were at work when this one began, itself included. */
    final int count;

    Running(String folder) {
        try {
            mark = Files.createFile(Path.of(folder, UUID.randomUUID().toString()))
                    .toFile();
            // A listing is no snapshot: it can have a handler that ends meanwhile, and the one that takes its place.
            try (Stream<Path> listed = Files.list(Path.of(folder))) {
                count = (int) listed.toList().stream().filter(Files::exists).count();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Works for a while, and says how many were at work. */
    static String work(String folder, int millis) {
        try (Running running = new Running(folder)) {
            pause(millis);
            return Integer.toString(running.count);
        }
    }

    static void pause(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        mark.delete();
    }
}
