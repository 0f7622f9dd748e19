package dev.weir.redis.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A batch on its way to Redis. Where a later call could arrive first, the operations of each caller whose counters it
 * corrects queue behind it. Nobody waits for a settlement on an event loop, and that caller's next decision must see
 * it.
 */
final class Flight {
    final CompletableFuture<byte[]> call;

    /** In the order in which they came. */
    final List<Operation> queuedBehind = new ArrayList<>();

    private final Set<String> correctedStems;

    Flight(CompletableFuture<byte[]> call, Batch batch, boolean keepsOrder) {
        this.call = call;
        this.correctedStems = keepsOrder ? Set.of() : stemsCorrectedBy(batch);
    }

    private static Set<String> stemsCorrectedBy(Batch batch) {
        Set<String> stems = new HashSet<>();
        for (List<Operation> group : batch.groups) {
            Operation first = group.get(0);
            if (first.kind.isChange()) {
                stems.add(first.stem());
            }
        }
        return stems;
    }

    boolean corrects() {
        return !correctedStems.isEmpty();
    }

    boolean mustPrecede(Operation operation) {
        return !call.isDone() && Stream.of(operation.stems).anyMatch(correctedStems::contains);
    }
}
