package dev.weir.cli.log;

import java.util.ArrayList;
import java.util.List;

/** What one reading of the logs met. */
public final class LogCounts {
    private static final int MOST_SAMPLES = 5;

    /** Without the empty ones. */
    public long lines;

    public long unreadable;

    /** Lines that were too far out of order to be put in their place. */
    public long late;

    public final List<String> unreadableSamples = new ArrayList<>();
    public final List<String> notes = new ArrayList<>();

    void addUnreadable(String sample) {
        if (unreadable++ < MOST_SAMPLES) {
            unreadableSamples.add(sample);
        }
    }
}
