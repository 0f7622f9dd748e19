package dev.weir.admin.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.store.Board;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's tallies for a range of time, in steps. Each node posts its own tally of the present step whole, so a post
 * that arrives twice counts once.
 */
final class Timeline {
    /** A step that has ended changes only when a node comes back from an outage. */
    private static final long REREAD_MILLIS = 20_000;

    /** How far back a timeline reaches. */
    enum Range {
        HOUR(Duration.ofMinutes(1), 60),
        DAY(Duration.ofHours(1), 24);

        final Duration step;
        final int steps;

        Range(Duration step, int steps) {
            this.step = step;
            this.steps = steps;
        }
    }

    private record Reading(Tally others, long atMillis) {}

    private final Range range;
    private final String node;
    private final @Nullable Outbox outbox;
    private final NavigableMap<Long, Tally> own = new TreeMap<>();
    private final NavigableMap<Long, Reading> read = new ConcurrentSkipListMap<>();

    /** Without an outbox, this node is the fleet. */
    Timeline(Range range, String node, @Nullable Outbox outbox) {
        this.range = range;
        this.node = node;
        this.outbox = outbox;
    }

    synchronized void add(Tally latest, long nowMillis) {
        long step = stepAt(nowMillis);
        own.headMap(step - range.steps).clear();
        Tally sum = own.computeIfAbsent(step, unused -> new Tally()).add(latest);
        if (outbox != null) {
            outbox.add(topic(step), node, range.step.multipliedBy(range.steps + 1L), sum.fields());
        }
    }

    /** Reads the other nodes' tallies, or throws if the store does not answer. */
    void refresh(long nowMillis) {
        long last = stepAt(nowMillis);
        read.headMap(last - range.steps).clear();
        for (long step = last; outbox != null && step > last - range.steps; step--) {
            Reading before = read.get(step);
            if (before == null || step >= last - 1 || nowMillis - before.atMillis > REREAD_MILLIS) {
                Map<String, Board.Entry> byNode = outbox.board.read(topic(step));
                byNode.remove(node);
                Tally others = new Tally();
                byNode.values().forEach(entry -> others.addFields(Fields.split(entry.text())));
                read.put(step, new Reading(others, nowMillis));
            }
        }
    }

    /** Oldest first, with what was last read of the other nodes. */
    synchronized List<Tally> steps(long nowMillis) {
        return LongStream.rangeClosed(stepAt(nowMillis) - range.steps + 1, stepAt(nowMillis))
                .mapToObj(step -> new Tally()
                        .add(own.getOrDefault(step, new Tally()))
                        .add(read.getOrDefault(step, new Reading(new Tally(), 0)).others))
                .toList();
    }

    private long stepAt(long millis) {
        return millis / range.step.toMillis();
    }

    private String topic(long step) {
        return Text.word(range) + ":" + step;
    }

    /** After the store has lost them, so that all nodes show the same sums again. */
    synchronized void postAgain() {
        read.clear();
        if (outbox != null) {
            own.forEach((step, sum) -> requireNonNull(outbox)
                    .add(topic(step), node, range.step.multipliedBy(range.steps + 1L), sum.fields()));
        }
    }
}
