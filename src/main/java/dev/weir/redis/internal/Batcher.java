package dev.weir.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.ThrottledLog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.redisson.api.RScript;

/**
 * Group commit. An operation leaves at once if few rounds are in flight to its server. Otherwise it queues, and leaves
 * with all the others when a round returns. There is no timer, so a lone caller never waits for company, and the rounds
 * grow just as fast as the load. A round is one write. It is also one script, except where callers' keys must stay
 * apart, as on a Cluster; there it has a script for each caller.
 *
 * <p>Time in this queue is the node's own, and never counts against Redis. All but {@link #add} runs on the
 * connection's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in an operation's own future.
final class Batcher {
    private static final int MOST_IN_FLIGHT = 8;

    /**
     * A second round keeps Redis busy while the first is answered. A longer trip has room for one more for each of
     * these.
     */
    private static final long TRIP_MICROS_FOR_EACH_CALL = 200;

    private static final long MOVING_PAUSE_MILLIS = 10;

    /** The way to one server. */
    private static final class Lane {
        final Deque<Operation> queue = new ArrayDeque<>();

        /**
         * The first call of each round in flight, whose answer shows that the server has got to that round. A mere count
         * would stay too high for good if a full heap cost one callback.
         */
        final List<CompletableFuture<?>> rounds = new ArrayList<>();

        final List<Flight> corrections = new ArrayList<>();

        /** Leaves the operation with a call that it must not overtake, if there is one. */
        boolean queueBehindFlight(Operation operation) {
            for (Flight flight : corrections) {
                if (flight.mustPrecede(operation)) {
                    flight.queuedBehind.add(operation);
                    return true;
                }
            }
            return false;
        }
    }

    final Calls calls;

    private final Script script;
    private final ThrottledLog faults = new ThrottledLog();
    private final Function<byte[], ScriptReply> replies;
    private final long longestBacklogMicros;
    private final long leaseMicros;

    /** By server. */
    private final Map<String, Lane> lanes = new HashMap<>();

    /** Where other threads leave their operations. */
    private final Queue<Operation> inbox = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean collectionIsDue = new AtomicBoolean();

    /** While nothing more can leave, the call whose answer will make room, and collect the inbox. */
    private volatile CompletableFuture<?> awaited = completedFuture(true);

    Batcher(Calls calls, Script script, Function<byte[], ScriptReply> replies, StoreOptions options) {
        this.calls = calls;
        this.script = script;
        this.leaseMicros = Durations.micros(options.lease());
        this.replies = replies;
        this.longestBacklogMicros = Durations.micros(options.longestBacklog());
    }

    /** From any thread. Waking the connection's thread costs more than the rest of a decision, so it is done seldom. */
    void add(Operation operation) {
        inbox.add(operation);
        if (awaited.isDone() && !collectionIsDue.get() && collectionIsDue.compareAndSet(false, true)) {
            calls.onThread(operation.stem(), this::collect).exceptionally(this::failInbox);
        }
    }

    private boolean failInbox(Throwable failure) {
        collectionIsDue.set(false);
        for (Operation next; (next = inbox.poll()) != null; ) {
            next.results.completeExceptionally(Futures.unwrap(failure));
        }
        return false;
    }

    /** Queues all that has come before it sends any, so that those who came together leave together. */
    private CompletableFuture<Boolean> collect() {
        collectionIsDue.set(false);
        calls.keepTime();
        long now = calls.now();
        for (Operation next; (next = inbox.poll()) != null; ) {
            next.queuedMicros = now;
            laneOf(next).queue.add(next);
        }
        lanes.values().forEach(this::sendIfRoom);
        return completedFuture(true);
    }

    private Lane laneOf(Operation operation) {
        return lanes.computeIfAbsent(calls.connection.serverOf(operation.stem()), unused -> new Lane());
    }

    /** After a call has ended. */
    private void goOn() {
        awaited = completedFuture(true);
        collect();
    }

    private void putFirst(List<Operation> operations) {
        for (int i = operations.size() - 1; i >= 0; i--) {
            laneOf(operations.get(i)).queue.addFirst(operations.get(i));
        }
    }

    private void sendIfRoom(Lane lane) {
        long most = Math.min(MOST_IN_FLIGHT, 2 + calls.fastestTripMicros() / TRIP_MICROS_FOR_EACH_CALL);
        lane.rounds.removeIf(CompletableFuture::isDone);
        lane.corrections.removeIf(flight -> flight.call.isDone());
        while (lane.rounds.size() < most && !lane.queue.isEmpty()) {
            Iterator<Batch> round = nextRound(lane).iterator();
            if (round.hasNext()) {
                calls.connection.inOneWrite(() -> {
                    lane.rounds.add(send(round.next(), lane));
                    round.forEachRemaining(batch -> send(batch, lane));
                });
            }
        }
        // A silent master must not keep the calls to the others in the inbox.
        if (lane.rounds.size() >= most && !calls.connection.knowsMasters()) {
            awaited = lane.rounds.get(0);
        }
    }

    private Collection<Batch> nextRound(Lane lane) {
        long now = calls.now();
        Map<String, Batch> batches = new LinkedHashMap<>();
        while (!lane.queue.isEmpty() && batches.size() < Batch.MOST_GROUPS) {
            Operation next = lane.queue.remove();
            StoreFailure down = calls.outageFor(next.stem());
            if (down != null || now - next.queuedMicros > longestBacklogMicros) {
                next.results.completeExceptionally(
                        down != null
                                ? down
                                : new StoreFailure(
                                        StoreFailure.Kind.ONE_CALL,
                                        "more calls are queued than Redis has time for",
                                        false));
            } else if (!lane.queueBehindFlight(next)) {
                Batch batch =
                        batches.computeIfAbsent(calls.connection.slotted ? next.stem() : "", unused -> new Batch());
                batch.add(next);
                if (batch.isFull()) {
                    break;
                }
            }
        }
        return batches.values();
    }

    private CompletableFuture<?> send(Batch batch, Lane lane) {
        RedisClock clock = calls.clockFor(batch.groups.get(0).get(0).stem());
        long sentMicros = MicroClock.SYSTEM.now();
        Object argument = batch.encode(clock.at(sentMicros), clock.at(sentMicros + calls.timeoutMicros), leaseMicros);
        CompletableFuture<byte[]> call = calls.eval(script, RScript.ReturnType.VALUE, batch.keys, argument);
        Flight flight = new Flight(call, batch, calls.connection.keepsOrder);
        if (flight.corrects()) {
            lane.corrections.add(flight);
        }
        // Handling an answer sends more, which must not overtake the rest of this round. So one that is here already
        // waits.
        call.whenCompleteAsync(
                (bytes, failure) -> {
                    putFirst(flight.queuedBehind);
                    try {
                        if (failure == null) {
                            ScriptReply reply = replies.apply(bytes);
                            clock.observe(reply.now(), sentMicros);
                            deliver(batch, reply);
                        } else {
                            fail(batch, RedisErrors.of(failure));
                        }
                    } catch (RuntimeException e) {
                        // The future would swallow it, and leave the callers to wait for the backstop.
                        faults.warn("A reply of Redis could not be handled, so its calls were decided without it", e);
                        StoreFailure unhandled = new StoreFailure(StoreFailure.Kind.ONE_CALL, e.toString(), true);
                        batch.operations().forEach(operation -> operation.results.completeExceptionally(unhandled));
                        goOn();
                    }
                },
                call.isDone() ? calls.connection.thread : Runnable::run);
        return call;
    }

    private void deliver(Batch batch, ScriptReply reply) {
        if (reply.isEmpty()) {
            // Redis says that the batch came too late and did nothing, so it is safe to go again.
            sendAgain(batch.operations());
        } else {
            // Waking the callers is slow, so Redis gets its next round first.
            goOn();
            reply.complete(batch.groups);
        }
    }

    private void sendAgain(List<Operation> operations) {
        putFirst(operations);
        goOn();
    }

    private void fail(Batch batch, StoreFailure failure) {
        long now = calls.now();
        List<Operation> again = new ArrayList<>();
        List<Operation> failed = new ArrayList<>();
        for (Operation operation : batch.operations()) {
            operation.movingSinceMicros = Math.min(operation.movingSinceMicros, now);
            if (failure.kind == StoreFailure.Kind.MOVING && now - operation.movingSinceMicros < calls.timeoutMicros) {
                again.add(operation);
            } else {
                failed.add(operation);
            }
        }
        if (!failed.isEmpty()) {
            calls.report(failed.get(0).stem(), failure);
            failed.forEach(operation -> operation.results.completeExceptionally(failure));
        }
        if (!again.isEmpty()) {
            calls.connection.thread.schedule(() -> sendAgain(again), MOVING_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        }
        goOn();
    }
}
