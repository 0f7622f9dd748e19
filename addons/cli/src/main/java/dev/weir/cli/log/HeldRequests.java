package dev.weir.cli.log;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The requests that an earlier one may still come before. They are kept by their second, and each second is sorted
 * once: a log is nearly in order, so that is far less work than finding each request its place among all.
 */
final class HeldRequests {
    private static final long SECOND = 1_000_000;
    private static final long SLACK_SECONDS = 5 * 60;

    private final NavigableMap<Long, List<LoggedRequest>> bySecond = new TreeMap<>();
    private Iterator<LoggedRequest> leaving = Collections.emptyIterator();

    void add(LoggedRequest request) {
        bySecond.computeIfAbsent(request.micros() / SECOND, second -> new ArrayList<>())
                .add(request);
    }

    /** The earliest request, if every file has come five minutes past it, to {@code reachedMicros}. Otherwise null. */
    @Nullable
    LoggedRequest takeSettled(long reachedMicros) {
        if (!leaving.hasNext() && !bySecond.isEmpty() && bySecond.firstKey() + SLACK_SECONDS < reachedMicros / SECOND) {
            List<LoggedRequest> second = bySecond.pollFirstEntry().getValue();
            second.sort(Comparator.comparingLong(LoggedRequest::micros));
            leaving = second.iterator();
        }
        return leaving.hasNext() ? leaving.next() : null;
    }
}
