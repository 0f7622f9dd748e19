package dev.weir.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Changes;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets refused calls wait for their permits, first come, first served, and holds no thread for them.
 *
 * <p>Calls that wait for the same caller and policy form a {@link Line}. Only its front asks the store, at the moment
 * that the store named, so nobody polls, except for another call to end. A newcomer who finds a line goes to its back
 * even if its own cost would fit, or small calls would starve a large one. Whoever cannot outlast the line's next turn
 * is refused at once. A refund, reset or lifted ban on this node brings that turn forward.
 *
 * <p>This object's lock guards the lines. Neither the store nor a waiter's future is called while it is held.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in a waiter's own future.
final class WaitingRoom {
    private final Backend backend;
    private final MicroClock clock;
    private final Scheduler scheduler;
    private final Consumer<CallResult> refund;
    private final Changes changes = new Changes();
    private final Map<PolicyCaller, Line> lines = new ConcurrentHashMap<>();
    private final Seats seats = new Seats();
    private final AtomicLong tickets = new AtomicLong();

    /** No waiter up to this ticket may wait any more. */
    private long dismissedTicket;

    /** {@code refund} undoes a grant that came after its caller had gone. */
    WaitingRoom(Backend backend, Consumer<CallResult> refund) {
        this.backend = backend;
        this.clock = backend.clock();
        this.scheduler = new Scheduler("weir-waiting", clock);
        this.refund = refund;
    }

    /** Decides, waiting if every refusing policy allows it. {@code patience} gives each policy's longest wait. */
    CompletableFuture<CallResult> decide(
            PermitRequest[] permitRequests, Function<CompiledPolicy, Duration> patience, Waiter.Kind kind) {
        Waiter waiter = new Waiter(permitRequests, patience, kind, tickets.incrementAndGet(), clock.now());
        if (!waiter.waitsAtAll()) {
            askForTheLastTime(waiter);
            return waiter.decided;
        }
        PermitRequest lineAhead = Stream.of(permitRequests)
                .filter(one -> waiter.waitsFor(one)
                        && (one.takesPermits() || one.takesSlot())
                        && lines.containsKey(PolicyCaller.of(one)))
                .findFirst()
                .orElse(null);
        // Behind a line it may not spend yet, but it learns at once if waiting would be in vain.
        ask(waiter, lineAhead == null ? Backend.Intent.SPEND : Backend.Intent.PREVIEW)
                .thenRun(() -> {
                    if (!waiter.decided.isDone()) {
                        queueOrGiveUp(waiter, waiter.slowest().orElseGet(() -> requireNonNull(lineAhead)));
                        waiter.decided.whenComplete((result, cancelled) -> leave(waiter));
                    }
                });
        return waiter.decided;
    }

    /** Ends the waiter's stay if it is granted or the store fails, and otherwise leaves the answer with it. */
    private CompletableFuture<?> ask(Waiter waiter, Backend.Intent intent) {
        waiter.version = changes.version(waiter.permitRequests);
        long askedMicros = clock.now();
        return backend.decide(waiter.withoutBans(), intent).handle((result, failure) -> {
            if (failure == null) {
                // A test may move its clock while the answer is on its way, which must not put the turn off.
                waiter.answered(result, clock.canJump() ? askedMicros : clock.now());
            }
            if (failure != null || (intent == Backend.Intent.SPEND && result.allowed())) {
                leave(waiter);
                finish(waiter, result, failure);
            }
            return true;
        });
    }

    /** Only a caller who will not wait any more can start a ban. */
    private void askForTheLastTime(Waiter waiter) {
        backend.decide(waiter.permitRequests, Backend.Intent.SPEND)
                .whenComplete((result, failure) -> finish(waiter, result, failure));
    }

    private void finish(Waiter waiter, CallResult result, @Nullable Throwable failure) {
        if (!Futures.complete(waiter.decided, result, failure) && failure == null) {
            refund.accept(result);
        }
    }

    private void queueOrGiveUp(Waiter waiter, PermitRequest reason) {
        Line ahead;
        synchronized (this) {
            if (queue(waiter, reason)) {
                return;
            }
            ahead = waiter.answer().allowed() ? lineOf(reason) : lines.get(PolicyCaller.of(reason));
        }
        giveUp(waiter, ahead);
    }

    private Line lineOf(PermitRequest reason) {
        PolicyCaller place = PolicyCaller.of(reason);
        return requireNonNullElseGet(lines.get(place), () -> new Line(place));
    }

    private boolean queue(Waiter waiter, PermitRequest reason) {
        Line line = lineOf(reason);
        boolean isNew = !lines.containsKey(line.place);
        waiter.deadlineMicros = waiter.deadlineFor(reason.policy);
        long soonest = waiter.answer().allowed() ? Long.MIN_VALUE : waiter.fitsAtMicros();
        if (waiter.decided.isDone()
                || waiter.ticket <= dismissedTicket
                || Math.max(soonest, isNew ? soonest : line.turnMicros) > waiter.deadlineMicros
                || !seats.take(reason.policy, waiter.kind)) {
            return false;
        }
        line.add(waiter);
        waiter.line = line;
        if (isNew) {
            lines.put(line.place, line);
            startTurnAt(line, nextTry(line, waiter), 0);
        }
        return true;
    }

    /** A refund that crossed the store's answer has found no line to wake, so it is looked for here. */
    private long nextTry(Line line, Waiter waiter) {
        return waiter.version == changes.version(waiter.permitRequests)
                ? waiter.nextTryMicros(lines.size(), line.firstDeadlineMicros())
                : clock.now();
    }

    private void giveUp(Waiter waiter, @Nullable Line ahead) {
        if (waiter.hasEarnedBan() && !waiter.decided.isDone()) {
            askForTheLastTime(waiter);
        } else {
            waiter.decided.complete(refusalOf(waiter, ahead));
        }
    }

    private synchronized CallResult refusalOf(Waiter waiter, @Nullable Line ahead) {
        return waiter.refusal(ahead, clock.now());
    }

    private synchronized void leave(Waiter waiter) {
        Line line = waiter.line;
        if (line != null) {
            boolean wasFirst = waiter.equals(line.first());
            waiter.line = null;
            line.remove(waiter);
            seats.free(line.place.policyId(), waiter.kind);
            if (wasFirst) {
                bringTurnForward(line);
            }
        }
    }

    private void bringTurnForward(Line line) {
        if (line.alarm != null) {
            line.alarm.cancel();
            startTurnAt(line, clock.now(), 0);
        }
    }

    private void startTurnAt(Line line, long micros, long permitsLeft) {
        line.turnMicros = micros;
        line.alarm = scheduler.at(micros, () -> takeTurn(line, permitsLeft));
    }

    private void takeTurn(Line line, long permitsLeft) {
        List<Waiter> front;
        synchronized (this) {
            // An alarm that was cancelled too late rings beside the one that replaced it.
            if (line.alarm == null) {
                return;
            }
            line.alarm.cancel();
            line.alarm = null;
            front = line.front(permitsLeft);
            line.isPaced |= front.stream().anyMatch(Waiter::hasMetPause);
            if (line.isPaced) {
                front.forEach(Waiter::keepPace);
            }
        }
        CompletableFuture.allOf(front.stream()
                        .map(waiter -> ask(waiter, Backend.Intent.SPEND))
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> endTurn(line, front));
    }

    private void endTurn(Line line, List<Waiter> front) {
        // Those who now wait longest for another policy move to its line, and those who cannot wait so long go.
        for (Waiter waiter : front) {
            PermitRequest reason = waiter.slowest().orElse(null);
            if (reason != null
                    && !waiter.decided.isDone()
                    && (!PolicyCaller.of(reason).equals(line.place)
                            || waiter.fitsAtMicros() > waiter.deadlineFor(reason.policy))) {
                leave(waiter);
                queueOrGiveUp(waiter, reason);
            }
        }
        planNextTurn(line, front).forEach(waiter -> giveUp(waiter, line));
    }

    /** Returns the waiters who cannot outlast it, having taken them out of the line. */
    private synchronized List<Waiter> planNextTurn(Line line, List<Waiter> asked) {
        Waiter first = line.first();
        if (first == null) {
            lines.remove(line.place, line);
            return List.of();
        }
        if (!asked.contains(first)) {
            startTurnAt(
                    line,
                    clock.now(),
                    asked.stream()
                            .mapToLong(waiter -> waiter.answer().remaining())
                            .min()
                            .orElse(0));
            return List.of();
        }
        startTurnAt(line, nextTry(line, first), 0);
        List<Waiter> impatient = line.impatient(line.turnMicros);
        impatient.forEach(this::leave);
        return impatient;
    }

    /** A caller's permits may have returned. */
    void wake(CompiledPolicy policy, CallerId caller) {
        changes.note(policy, caller);
        Line line = lines.get(new PolicyCaller(policy.id, caller));
        if (line != null) {
            synchronized (this) {
                bringTurnForward(line);
            }
        }
    }

    /** Refuses everyone who waits, and ends the thread. */
    void dismissAll() {
        Map<Waiter, CallResult> refusals = new LinkedHashMap<>();
        synchronized (this) {
            dismissedTicket = tickets.get();
            for (Line line : lines.values()) {
                line.alarm = null;
                for (Waiter waiter : line.impatient(Long.MAX_VALUE)) {
                    refusals.put(waiter, refusalOf(waiter, line));
                    leave(waiter);
                }
            }
            lines.clear();
        }
        scheduler.stop();
        refusals.forEach((waiter, refusal) -> waiter.decided.complete(refusal));
    }
}
