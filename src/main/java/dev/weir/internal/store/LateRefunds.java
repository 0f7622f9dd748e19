package dev.weir.internal.store;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settlement;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives permits back to a remote store where an outage came between a charge and its refund. A refund is tried again
 * for as long as the store has surely not made it, so none is made twice.
 */
final class LateRefunds {
    /** Past this, charges lapse in time instead. */
    private static final int MOST_OWED = 10_000;

    private final MicroClock clock;
    private final Function<Change, CompletableFuture<?>> send;
    private final Function<PermitRequest, CompletableFuture<PolicyResult[]>> look;
    private final Queue<Supplier<CompletableFuture<?>>> owed = new LinkedBlockingQueue<>(MOST_OWED);

    /** Both functions ask the store itself, and fail with a {@link StoreFailure}. */
    LateRefunds(
            MicroClock clock,
            Function<Change, CompletableFuture<?>> send,
            Function<PermitRequest, CompletableFuture<PolicyResult[]>> look) {
        this.clock = clock;
        this.send = send;
        this.look = look;
    }

    /** For a charge of the store's, whose settlement did not get there. */
    void keep(Change.Settle settle) {
        owed.offer(() -> attempt(() -> send.apply(settle), false));
    }

    /**
     * For a charge that this node made by itself and has handed over since. A look at the store makes up for the
     * receipt.
     */
    CompletableFuture<?> giveBack(PolicyResult charge, long permits, long chargedMicros) {
        return attempt(
                () -> look.apply(charge.permitRequest).thenCompose(found -> {
                    Change refund = new Change.Settle(
                            charge.withReceiptsFor(found[0], clock.now() - chargedMicros),
                            new Settlement(permits, 0, false));
                    return attempt(() -> send.apply(refund), false);
                }),
                true);
    }

    private CompletableFuture<Boolean> attempt(Supplier<CompletableFuture<?>> step, boolean mayRunTwice) {
        return step.get()
                .handle((done, failure) -> failure == null
                        || ((mayRunTwice || !StoreFailure.of(failure).mayHaveRun)
                                && owed.offer(() -> attempt(step, mayRunTwice))));
    }

    /** Tries each once more. The future never fails. */
    CompletableFuture<?> retry() {
        return Futures.all(Stream.generate(owed::poll)
                .limit(owed.size())
                .filter(Objects::nonNull)
                .<CompletableFuture<?>>map(Supplier::get)
                .toList());
    }
}
