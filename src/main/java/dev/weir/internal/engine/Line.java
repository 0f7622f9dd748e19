package dev.weir.internal.engine;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.support.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls that wait for one caller's permits under one policy, in order of arrival. Guarded by the waiting room. */
final class Line {
    final PolicyCaller place;

    /** When the front of the line next asks the store. */
    long turnMicros;

    /** Whether its calls have been paused, and so leave one at a time until it is empty. */
    boolean isPaced;

    /** Starts that turn; null while a turn is under way. */
    Scheduler.@Nullable Task alarm;

    private final Set<Waiter> byArrival = new LinkedHashSet<>();
    private final NavigableSet<Waiter> byDeadline =
            new TreeSet<>(Comparator.<Waiter>comparingLong(waiter -> waiter.deadlineMicros)
                    .thenComparingLong(waiter -> waiter.ticket));

    Line(PolicyCaller place) {
        this.place = place;
    }

    void add(Waiter waiter) {
        byArrival.add(waiter);
        byDeadline.add(waiter);
    }

    void remove(Waiter waiter) {
        byArrival.remove(waiter);
        byDeadline.remove(waiter);
    }

    @Nullable
    Waiter first() {
        return byArrival.isEmpty() ? null : byArrival.iterator().next();
    }

    /** The first waiter, and as many after it as these permits cover, so that a long line needs few round trips. */
    List<Waiter> front(long permits) {
        List<Waiter> front = new ArrayList<>();
        long left = permits;
        for (Waiter waiter : byArrival) {
            left -= Stream.of(waiter.permitRequests)
                    .mapToLong(permitRequest -> permitRequest.cost)
                    .max()
                    .orElse(0);
            if (left < 0 && !front.isEmpty()) {
                break;
            }
            front.add(waiter);
        }
        return front;
    }

    long firstDeadlineMicros() {
        return byDeadline.first().deadlineMicros;
    }

    /** Those whose patience ends before a moment. */
    List<Waiter> impatient(long micros) {
        return byDeadline.stream()
                .takeWhile(waiter -> waiter.deadlineMicros < micros)
                .toList();
    }
}
