package dev.weir.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import java.util.ArrayList;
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
    private final List<PermitRequest[]> onlyLookedAt = new ArrayList<>();
    private boolean spend;
    private boolean admitted;
    private boolean degraded;

    Turns(List<PermitRequest[]> turns, BiFunction<PermitRequest[], Boolean, CompletableFuture<CallResult>> decideTurn) {
        this.turns = turns.iterator();
        this.decideTurn = decideTurn;
    }

    /** The results come in the order of {@code asked}. */
    CompletableFuture<CallResult> decide(PermitRequest[] asked, boolean spend) {
        this.spend = spend;
        admitted = spend;
        return nextTurn()
                .thenCompose(unused -> startBans())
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
        PermitRequest[] turn = turns.next();
        if (!admitted) {
            onlyLookedAt.add(turn);
        }
        return take(turn, admitted).thenCompose(unused -> nextTurn());
    }

    private CompletableFuture<Boolean> take(PermitRequest[] turn, boolean spends) {
        return decideTurn.apply(turn, spends).thenApply(result -> {
            Stream.of(result.policyResults).forEach(one -> found.put(one.permitRequest, one));
            admitted &= result.allowed();
            degraded |= result.degraded();
            return true;
        });
    }

    /** A look starts no ban, so a turn that has earned one is asked again. As in one step, a call without a slot earns none. */
    private CompletableFuture<Boolean> startBans() {
        CompletableFuture<Boolean> done = completedFuture(true);
        if (spend && found.values().stream().noneMatch(result -> result.refuses() && result.lacksSlot())) {
            for (PermitRequest[] turn : onlyLookedAt) {
                if (Stream.of(turn)
                        .anyMatch(asked -> requireNonNull(found.get(asked)).mayEarnBan())) {
                    done = done.thenCompose(unused -> take(turn, true));
                }
            }
        }
        return done;
    }

    private CompletableFuture<Boolean> giveBack() {
        CompletableFuture<?>[] refunds = found.values().stream()
                .flatMap(result -> Stream.of(result.refund(), result.release()))
                .toArray(CompletableFuture<?>[]::new);
        found.replaceAll((asked, result) -> result.isCharged() ? result.givenBack() : result);
        return CompletableFuture.allOf(refunds).thenApply(unused -> true);
    }
}
