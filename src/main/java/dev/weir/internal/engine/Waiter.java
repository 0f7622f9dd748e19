package dev.weir.internal.engine;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call that may wait for its permits, and what the store last said of it. Times are by the store's clock. */
final class Waiter {
    /** A release on this node wakes the line. One on another node must be looked for. */
    private static final long SLOT_POLL_MICROS = 25_000;

    /** Cancelling it ends the wait, and nothing stays spent. */
    final CompletableFuture<CallResult> decided = new CompletableFuture<>();

    final PermitRequest[] permitRequests;
    final boolean holdsThread;

    /** Its number among the arrivals of its waiting room. */
    final long ticket;

    private final Function<CompiledPolicy, Duration> patience;
    private final long arrivedMicros;

    /** These two are guarded by the waiting room. */
    @Nullable
    Line line;

    long deadlineMicros;

    /** The store's latest answer, when it came, and the version of the room's changes from before the question. */
    private volatile CallResult answer = CallResult.UNLIMITED;

    private volatile long answeredMicros;
    volatile int version;

    Waiter(
            PermitRequest[] permitRequests,
            Function<CompiledPolicy, Duration> patience,
            boolean holdsThread,
            long ticket,
            long now) {
        this.permitRequests = permitRequests;
        this.patience = patience;
        this.holdsThread = holdsThread;
        this.ticket = ticket;
        this.arrivedMicros = now;
    }

    boolean waitsFor(PermitRequest permitRequest) {
        return !patience.apply(permitRequest.policy).isZero();
    }

    /** Its requests while it may still wait, when a refusal is not yet one that starts a ban. */
    PermitRequest[] withoutBans() {
        return Stream.of(permitRequests).map(PermitRequest::withoutBan).toArray(PermitRequest[]::new);
    }

    boolean hasEarnedBan() {
        return !answer.allowed() && Stream.of(permitRequests).anyMatch(permitRequest -> permitRequest.mayBan);
    }

    void answered(CallResult result, long now) {
        answeredMicros = now;
        answer = result;
    }

    CallResult answer() {
        return answer;
    }

    /** The refused request with the longest wait; empty if none was refused. */
    Optional<PermitRequest> slowest() {
        return answer.refusals()
                .max(Comparator.comparingLong(PolicyResult::retryMicros))
                .map(refusal -> refusal.permitRequest);
    }

    long fitsAtMicros() {
        return answer.retryMicros() == RateResult.NEVER
                ? Long.MAX_VALUE
                : answeredMicros + answer.retryMicros(SLOT_POLL_MICROS);
    }

    /** When its patience ends in one policy's line: every policy that refuses it must allow the wait too. */
    long deadlineFor(CompiledPolicy policy) {
        return arrivedMicros
                + Stream.concat(Stream.of(policy), answer.refusals().map(refusal -> refusal.permitRequest.policy))
                        .mapToLong(each -> Durations.micros(patience.apply(each)))
                        .reduce(Bounds.LONGEST_WAIT_MICROS, Math::min);
    }

    /** Its refusal. Behind others in a line, it cannot be served before their turn, even if its own cost fits. */
    CallResult refusal(@Nullable Line ahead, long now) {
        CallResult held = ahead == null
                ? answer
                : answer.heldBack(ahead.place.policyId(), Math.max(ahead.turnMicros, now + 1) - answeredMicros);
        return held.repeatedAfter(Math.max(0, now - answeredMicros));
    }

    boolean waitsAtAll() {
        for (PermitRequest permitRequest : permitRequests) {
            if (waitsFor(permitRequest)) {
                return true;
            }
        }
        return false;
    }
}
