package dev.weir.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.Tally;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Reading;
import dev.weir.internal.store.Verdict;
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
    Outcome decide(Claim[] claims, Function<ActivePolicy, Duration> patience) throws InterruptedException {
        Visit visit = new Visit(claims, patience);
        Outcome outcome = visit.ask();
        List<Claim> refusing = Stream.of(outcome.verdicts)
                .filter(Verdict::refuses)
                .map(verdict -> verdict.claim)
                .toList();
        if (visit.isWorthWaiting(outcome)) {
            List<Tally> seats = new ArrayList<>();
            try {
                if (takeSeats(refusing, seats)) {
                    outcome =
                            waitInLine(new Counter(refusing.get(0).policy.id, refusing.get(0).caller), visit, outcome);
                }
            } finally {
                seats.forEach(seat -> seat.waiting.decrementAndGet());
            }
        }
        // The caller gives up only now, so only now may the refusal start a ban.
        boolean banIsDue = !outcome.allowed() && Stream.of(claims).anyMatch(claim -> claim.mayBan);
        return banIsDue ? backend.decide(claims, true) : outcome;
    }

    private static boolean takeSeats(List<Claim> refusing, List<Tally> taken) {
        for (Claim claim : refusing) {
            int most = claim.policy.definition.maxWaiting();
            if (claim.policy.tally.waiting.getAndUpdate(waiting -> waiting < most ? waiting + 1 : waiting) >= most) {
                return false;
            }
            taken.add(claim.policy.tally);
        }
        return true;
    }

    private Outcome waitInLine(Counter counter, Visit visit, Outcome refusal) throws InterruptedException {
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
                Outcome outcome = refusal;
                do {
                    visit.sleepUntilRetry(outcome);
                    outcome = visit.ask();
                } while (visit.isWorthWaiting(outcome));
                return outcome;
            } finally {
                line.first.unlock();
            }
        } finally {
            lines.computeIfPresent(counter, (unused, left) -> --left.length == 0 ? null : left);
        }
    }

    /** One call's stay. */
    private final class Visit {
        private final Claim[] claims;
        private final Function<ActivePolicy, Duration> patience;
        private final long arrivedNanos = System.nanoTime();
        private long answeredNanos;

        Visit(Claim[] claims, Function<ActivePolicy, Duration> patience) {
            this.claims = Stream.of(claims).map(Claim::withoutBan).toArray(Claim[]::new);
            this.patience = patience;
        }

        Outcome ask() {
            Outcome outcome = backend.decide(claims, true);
            answeredNanos = System.nanoTime();
            return outcome;
        }

        boolean isWorthWaiting(Outcome outcome) {
            long retry = outcome.retryMicros();
            return retry > 0 && retry != Reading.NEVER && !outcome.banned() && retry <= microsLeft(outcome);
        }

        long microsLeft(Outcome refusal) {
            long longest = Stream.of(refusal.verdicts)
                    .filter(Verdict::refuses)
                    .mapToLong(verdict -> Durations.micros(patience.apply(verdict.claim.policy)))
                    .min()
                    .orElse(0);
            return longest - (System.nanoTime() - arrivedNanos) / 1000;
        }

        /** Parks, because {@code Thread.sleep} rounds to milliseconds and so would slow a fast pace. */
        void sleepUntilRetry(Outcome refusal) throws InterruptedException {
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
