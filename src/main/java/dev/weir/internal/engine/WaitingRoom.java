package dev.weir.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Lets refused calls wait for their permit. Those that wait for the same counter form a line, and only the first in
 * line asks the store, after sleeping for as long as the store said. So turns are fair, and nobody polls.
 */
final class WaitingRoom {
    private record Counter(String policyId, CallerId caller) {}

    private static final class Line {
        final ReentrantLock first = new ReentrantLock(true);
        int length;
    }

    private final Backend backend;
    private final ConcurrentHashMap<Counter, Line> lines = new ConcurrentHashMap<>();

    WaitingRoom(Backend backend) {
        this.backend = backend;
    }

    /** Decides, waiting if every refusing policy allows it. {@code patience} gives each policy's longest wait. */
    CallResult decide(PermitRequest[] permitRequests, Function<CompiledPolicy, Duration> patience)
            throws InterruptedException {
        Visit visit = new Visit(permitRequests, patience);
        CallResult result = visit.ask();
        List<PermitRequest> refusing = Stream.of(result.policyResults)
                .filter(PolicyResult::refuses)
                .map(policyResult -> policyResult.permitRequest)
                .toList();
        if (visit.isWorthWaiting(result)) {
            List<PolicyMetrics> seats = new ArrayList<>();
            try {
                if (takeSeats(refusing, seats)) {
                    result = waitInLine(new Counter(refusing.get(0).policy.id, refusing.get(0).caller), visit, result);
                }
            } finally {
                seats.forEach(seat -> seat.waiting.decrementAndGet());
            }
        }
        // The caller gives up only now, so only now may the refusal start a ban.
        boolean banIsDue =
                !result.allowed() && Stream.of(permitRequests).anyMatch(permitRequest -> permitRequest.mayBan);
        return banIsDue ? backend.decide(permitRequests, true) : result;
    }

    private static boolean takeSeats(List<PermitRequest> refusing, List<PolicyMetrics> taken) {
        for (PermitRequest permitRequest : refusing) {
            int most = permitRequest.policy.definition.maxWaiting();
            if (permitRequest.policy.metrics.waiting.getAndUpdate(waiting -> waiting < most ? waiting + 1 : waiting)
                    >= most) {
                return false;
            }
            taken.add(permitRequest.policy.metrics);
        }
        return true;
    }

    private CallResult waitInLine(Counter counter, Visit visit, CallResult refusal) throws InterruptedException {
        Line line = requireNonNull(lines.compute(counter, (unused, existing) -> {
            Line joined = existing == null ? new Line() : existing;
            joined.length++;
            return joined;
        }));
        try {
            if (!line.first.tryLock(visit.microsLeft(refusal), TimeUnit.MICROSECONDS)) {
                return visit.ask();
            }
            try {
                CallResult result = refusal;
                do {
                    visit.sleepUntilRetry(result);
                    result = visit.ask();
                } while (visit.isWorthWaiting(result));
                return result;
            } finally {
                line.first.unlock();
            }
        } finally {
            lines.computeIfPresent(counter, (unused, left) -> --left.length == 0 ? null : left);
        }
    }

    /** One call's stay. */
    private final class Visit {
        private final PermitRequest[] permitRequests;
        private final Function<CompiledPolicy, Duration> patience;
        private final long arrivedNanos = System.nanoTime();
        private long answeredNanos;

        Visit(PermitRequest[] permitRequests, Function<CompiledPolicy, Duration> patience) {
            this.permitRequests =
                    Stream.of(permitRequests).map(PermitRequest::withoutBan).toArray(PermitRequest[]::new);
            this.patience = patience;
        }

        CallResult ask() {
            CallResult result = backend.decide(permitRequests, true);
            answeredNanos = System.nanoTime();
            return result;
        }

        boolean isWorthWaiting(CallResult result) {
            long retry = result.retryMicros();
            return retry > 0 && retry != RateResult.NEVER && !result.banned() && retry <= microsLeft(result);
        }

        long microsLeft(CallResult refusal) {
            long longest = Stream.of(refusal.policyResults)
                    .filter(PolicyResult::refuses)
                    .mapToLong(policyResult -> Durations.micros(patience.apply(policyResult.permitRequest.policy)))
                    .min()
                    .orElse(0);
            return longest - (System.nanoTime() - arrivedNanos) / 1000;
        }

        /** Parks, because {@code Thread.sleep} rounds to milliseconds and so would slow a fast pace. */
        void sleepUntilRetry(CallResult refusal) throws InterruptedException {
            long until = answeredNanos + refusal.retryMicros() * 1000;
            do {
                LockSupport.parkNanos(until - System.nanoTime());
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            } while (until - System.nanoTime() > 0);
        }
    }
}
