package dev.weir.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.ThrottledLog;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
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
 * Group commit. An operation leaves at once if few calls are in flight for its hash slot. Otherwise it queues, and
 * leaves with all the others when a call returns. There is no timer, so a lone caller never waits for company, and the
 * batches grow just as fast as the load. Outside a Cluster all keys count as one hash slot.
 *
 * <p>Time in this queue is the node's own, and never counts against Redis. All but {@link #add} runs on the
 * connection's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in an operation's own future.
final class Batcher {
    private static final int MOST_IN_FLIGHT = 8;

    /**
     * A second call keeps Redis busy while the first is answered. A longer trip has room for one more for each of
     * these.
     */
    private static final long TRIP_MICROS_FOR_EACH_CALL = 200;

    private static final long MOVING_PAUSE_MILLIS = 10;

    private static final class HashSlot {
        final Deque<Operation> queue = new ArrayDeque<>();

        /** The calls, not their number: a count would stay too high for good if a full heap cost one callback. */
        final List<Flight> inFlight = new ArrayList<>();

        /** Leaves the operation with a call that it must not overtake, if there is one. */
        boolean queueBehindFlight(Operation operation) {
            for (Flight flight : inFlight) {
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
    private final Function<ByteBuffer, ScriptReply> replies;
    private final long longestBacklogMicros;
    private final long leaseMicros;
    private final Map<Integer, HashSlot> hashSlots = new HashMap<>();

    /** Where other threads leave their operations. */
    private final Queue<Operation> inbox = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean collectionIsDue = new AtomicBoolean();

    /** While nothing more can leave, the call whose answer will make room, and collect the inbox. */
    private volatile CompletableFuture<?> awaited = completedFuture(true);

    Batcher(Calls calls, Script script, Function<ByteBuffer, ScriptReply> replies, StoreOptions options) {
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
        List<Integer> touched = new ArrayList<>();
        for (Operation next; (next = inbox.poll()) != null; ) {
            next.queuedMicros = now;
            int number = calls.connection.hashSlotOf(next.stem());
            Deque<Operation> queue = hashSlots.computeIfAbsent(number, unused -> new HashSlot()).queue;
            if (queue.isEmpty()) {
                touched.add(number);
            }
            queue.add(next);
        }
        touched.forEach(this::sendIfRoom);
        return completedFuture(true);
    }

    /** After a call has ended. */
    private void goOn(int number) {
        awaited = completedFuture(true);
        collect();
        sendIfRoom(number);
    }

    private void addAgain(List<Operation> operations, int number) {
        putFirst(operations, number);
        sendIfRoom(number);
    }

    private void putFirst(List<Operation> operations, int number) {
        HashSlot hashSlot = hashSlots.computeIfAbsent(number, unused -> new HashSlot());
        for (int i = operations.size() - 1; i >= 0; i--) {
            hashSlot.queue.addFirst(operations.get(i));
        }
    }

    private void sendIfRoom(int number) {
        HashSlot hashSlot = hashSlots.get(number);
        if (hashSlot == null) {
            return;
        }
        calls.keepTime();
        long most = Math.min(MOST_IN_FLIGHT, 2 + calls.fastestTripMicros() / TRIP_MICROS_FOR_EACH_CALL);
        hashSlot.inFlight.removeIf(flight -> flight.call.isDone());
        while (hashSlot.inFlight.size() < most && !hashSlot.queue.isEmpty()) {
            Batch batch = nextBatch(hashSlot);
            if (!batch.groups.isEmpty()) {
                send(batch, hashSlot, number);
            }
        }
        if (hashSlot.inFlight.isEmpty()) {
            hashSlots.remove(number, hashSlot);
        } else if (hashSlot.inFlight.size() >= most && !calls.connection.slotted) {
            awaited = hashSlot.inFlight.get(0).call;
        }
    }

    private Batch nextBatch(HashSlot hashSlot) {
        Deque<Operation> queue = hashSlot.queue;
        StoreFailure down = calls.outageFor(queue.element().stem());
        long now = calls.now();
        Batch batch = new Batch();
        while (!batch.isFull() && !queue.isEmpty()) {
            Operation next = queue.remove();
            if (down != null || now - next.queuedMicros > longestBacklogMicros) {
                next.results.completeExceptionally(
                        down != null
                                ? down
                                : new StoreFailure(
                                        StoreFailure.Kind.ONE_CALL,
                                        "more calls are queued than Redis has time for",
                                        false));
            } else if (!hashSlot.queueBehindFlight(next)) {
                batch.add(next);
            }
        }
        return batch;
    }

    private void send(Batch batch, HashSlot hashSlot, int number) {
        String stem = batch.groups.get(0).get(0).stem();
        RedisClock clock = calls.clockFor(stem);
        long sentMicros = MicroClock.SYSTEM.now();
        Object argument = batch.encode(clock.at(sentMicros), clock.at(sentMicros + calls.timeoutMicros), leaseMicros);
        CompletableFuture<byte[]> call = calls.eval(script, RScript.ReturnType.VALUE, batch.keys, argument);
        Flight flight = new Flight(call, batch, calls.connection.keepsOrder);
        hashSlot.inFlight.add(flight);
        call.whenComplete((reply, failure) -> {
            putFirst(flight.queuedBehind, number);
            try {
                if (failure == null) {
                    ByteBuffer bytes = ByteBuffer.wrap(reply);
                    clock.observe((long) bytes.getDouble(), sentMicros);
                    deliver(batch, bytes, number);
                } else {
                    fail(batch, RedisErrors.of(failure), number);
                }
            } catch (RuntimeException e) {
                // The future would swallow it, and leave the callers to wait for the backstop.
                faults.warn("A reply of Redis could not be handled, so its calls were decided without it", e);
                StoreFailure unhandled = new StoreFailure(StoreFailure.Kind.ONE_CALL, e.toString(), true);
                batch.operations().forEach(operation -> operation.results.completeExceptionally(unhandled));
                goOn(number);
            }
        });
    }

    private void deliver(Batch batch, ByteBuffer reply, int number) {
        if (reply.hasRemaining()) {
            // Waking the callers is slow, so Redis gets its next batch first.
            goOn(number);
            batch.groups.forEach(replies.apply(reply)::complete);
        } else {
            // Redis says that the batch came too late and did nothing, so it is safe to go again.
            addAgain(batch.operations(), number);
            goOn(number);
        }
    }

    private void fail(Batch batch, StoreFailure failure, int number) {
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
            calls.connection.thread.schedule(() -> addAgain(again, number), MOVING_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        }
        goOn(number);
    }
}
