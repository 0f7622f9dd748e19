package dev.weir.internal.engine;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.policy.CompiledPolicy;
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
    /** A release or a refund on this node wakes the line. One on another node must be looked for. */
    private static final long POLL_MICROS = 25_000;

    private static final long LONGEST_POLL_MICROS = 1_000_000;

    /** Long enough for a few dozen password checks, which are slow on purpose. */
    static final long REFUND_PATIENCE_MICROS = 5_000_000;

    /** How a call waits. */
    enum Kind {
        /** It holds no thread. */
        ASYNC,
        /** It holds a thread that the application has chosen to block. */
        BLOCKING,
        /** It holds a request's thread. Whatever its patience, it waits briefly for open charges to be settled. */
        REQUEST,
        /** A request that holds no thread. It waits for open charges too. */
        ASYNC_REQUEST;

        boolean holdsThread() {
            return this == BLOCKING || this == REQUEST;
        }

        boolean isRequest() {
            return this == REQUEST || this == ASYNC_REQUEST;
        }
    }

    /** Cancelling it ends the wait, and nothing stays spent. */
    final CompletableFuture<CallResult> decided = new CompletableFuture<>();

    volatile PermitRequest[] permitRequests;
    final Kind kind;
    private boolean isPaced;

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
            Kind kind,
            long ticket,
            long now) {
        this.permitRequests = permitRequests;
        this.patience = patience;
        this.kind = kind;
        this.ticket = ticket;
        this.arrivedMicros = now;
    }

    boolean waitsFor(PermitRequest permitRequest) {
        return patienceMicros(permitRequest.policy, permitRequest.policy.expectsRefunds) > 0;
    }

    private long patienceMicros(CompiledPolicy policy, boolean forRefunds) {
        return Math.max(
                Durations.micros(patience.apply(policy)), forRefunds && kind.isRequest() ? REFUND_PATIENCE_MICROS : 0);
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
                : answeredMicros + answer.retryMicros(POLL_MICROS);
    }

    /**
     * When to ask again. Among many lines, one that has waited long looks less often, so that they all look about a
     * thousand times a second.
     */
    long nextTryMicros(int lines, long latestMicros) {
        long poll = Math.min(LONGEST_POLL_MICROS, Math.min(lines * 1000L, answeredMicros - arrivedMicros));
        return poll <= POLL_MICROS || answer.retryMicros() == RateResult.NEVER
                ? fitsAtMicros()
                : Math.max(fitsAtMicros(), Math.min(latestMicros, answeredMicros + answer.retryMicros(poll)));
    }

    /** When its patience ends in one policy's line: every policy that refuses it must allow the wait too. */
    long deadlineFor(CompiledPolicy policy) {
        return arrivedMicros
                + answer.refusals()
                        .mapToLong(refusal -> patienceMicros(refusal.permitRequest.policy, refusal.awaitsRefunds))
                        .reduce(
                                Math.min(Bounds.LONGEST_WAIT_MICROS, patienceMicros(policy, policy.expectsRefunds)),
                                Math::min);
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

    boolean hasMetPause() {
        return answer.refusals()
                .anyMatch(refusal -> refusal.banMicros > 0 && refusal.permitRequest.policy.canBePaused());
    }

    /** Guarded by the waiting room. */
    void keepPace() {
        if (!isPaced) {
            isPaced = true;
            permitRequests = Stream.of(permitRequests)
                    .map(asked -> asked.policy.canBePaused() ? asked.paced() : asked)
                    .toArray(PermitRequest[]::new);
        }
    }
}
