package dev.weir.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Decides a call whose requests cannot be decided in one atomic step, as across the hash slots of a Cluster. They go in
 * turns, and a later refusal gives back what earlier turns took. That can refuse another call early, and never admits
 * too many.
 */
final class Turns {
    private final Iterator<PermitRequest[]> turns;
    private final BiFunction<PermitRequest[], Boolean, CompletableFuture<CallResult>> decideTurn;
    private final Map<PermitRequest, PolicyResult> found = new HashMap<>();
    private boolean admitted;
    private boolean degraded;

    Turns(List<PermitRequest[]> turns, BiFunction<PermitRequest[], Boolean, CompletableFuture<CallResult>> decideTurn) {
        this.turns = turns.iterator();
        this.decideTurn = decideTurn;
    }

    /** The results come in the order of {@code asked}. */
    CompletableFuture<CallResult> decide(PermitRequest[] asked, boolean spend) {
        admitted = spend;
        return nextTurn()
                .exceptionallyCompose(failure -> giveBack().thenCompose(unused -> failedFuture(failure)))
                .thenCompose(unused -> admitted ? completedFuture(true) : giveBack())
                .thenApply(unused ->
                        CallResult.of(Stream.of(asked).map(found::get).toArray(PolicyResult[]::new), degraded));
    }

    /** After a refusal the rest are still looked at, or the wait would not be true. */
    private CompletableFuture<Boolean> nextTurn() {
        if (!turns.hasNext()) {
            return completedFuture(true);
        }
        return decideTurn.apply(turns.next(), admitted).thenCompose(result -> {
            Stream.of(result.policyResults).forEach(one -> found.put(one.permitRequest, one));
            admitted &= result.allowed();
            degraded |= result.degraded();
            return nextTurn();
        });
    }

    private CompletableFuture<Boolean> giveBack() {
        CompletableFuture<?>[] refunds = found.values().stream()
                .flatMap(result -> Stream.of(result.refund(), result.release()))
                .toArray(CompletableFuture<?>[]::new);
        found.replaceAll((asked, result) -> result.isCharged() ? result.givenBack() : result);
        return CompletableFuture.allOf(refunds).thenApply(unused -> true);
    }
}
