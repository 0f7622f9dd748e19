package dev.weir.redis.internal;

import dev.weir.internal.StoreHealth;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;

/**
 * Group commit for one Cluster slot, or for the whole of any other Redis. An operation leaves at once if few calls
 * are in flight. Otherwise it queues, and leaves with all the others when a call returns. There is no timer, so a
 * lone caller never waits for company, and the batches grow just as fast as the load.
 */
final class Batcher {
    private static final int FEWEST_IN_FLIGHT = 2;
    private static final int MOST_IN_FLIGHT = 8;
    /** A longer round trip has room for more calls on the wire: one more for each of these. */
    private static final long TRIP_NANOS_PER_CALL = 200_000;

    private final Link link;
    private final Script script;
    private final RedisClock clock;
    private final StoreHealth health;
    private final Queue<Operation> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inFlight = new AtomicInteger();

    Batcher(Link link, Script script, RedisClock clock, StoreHealth health) {
        this.link = link;
        this.script = script;
        this.clock = clock;
        this.health = health;
    }

    void submit(Operation operation) {
        queue.add(operation);
        startCallIfRoom();
    }

    private void startCallIfRoom() {
        long most = Math.min(MOST_IN_FLIGHT, FEWEST_IN_FLIGHT + clock.fastestTripNanos() / TRIP_NANOS_PER_CALL);
        for (int calls = inFlight.get(); calls < most && !queue.isEmpty(); calls = inFlight.get()) {
            if (inFlight.compareAndSet(calls, calls + 1)) {
                try {
                    link.thread.execute(this::send);
                } catch (RejectedExecutionException closed) {
                    inFlight.decrementAndGet();
                    nextBatch().operations.forEach(operation -> operation.fail(RedisFailure.of(closed)));
                }
                return;
            }
        }
    }

    /** Leaves out operations whose callers have given up. */
    private Batch nextBatch() {
        Batch batch = new Batch();
        long now = System.nanoTime();
        for (Operation next; !batch.isFull() && (next = queue.poll()) != null; ) {
            if (next.deadlineNanos - now > 0) {
                batch.add(next);
            }
        }
        return batch;
    }

    private void send() {
        Batch batch = nextBatch();
        if (batch.operations.isEmpty()) {
            endCall();
            return;
        }
        long sent = System.nanoTime();
        try {
            link.<byte[]>eval(script, RScript.ReturnType.VALUE, batch.keys, (Object) batch.argument(clock, sent))
                    .thenAccept(reply -> deliver(batch, ByteBuffer.wrap(reply), sent))
                    .exceptionally(failure -> abandon(batch, failure));
        } catch (RuntimeException e) {
            abandon(batch, e);
        }
    }

    private void deliver(Batch batch, ByteBuffer reply, long sent) {
        long received = System.nanoTime();
        clock.observe((long) reply.getDouble(), sent, received);
        health.recordCall((received - sent) / 1000);
        if (reply.hasRemaining()) {
            int at = reply.position() + 1;
            for (Operation operation : batch.operations) {
                int length = operation.replyBytes();
                operation.succeed(reply.slice(at, length));
                at += length;
            }
        } else {
            // Redis says that it was too late and did nothing, so those who still have time may safely go again.
            queue.addAll(batch.operations);
        }
        endCall();
    }

    private @Nullable Void abandon(Batch batch, Throwable cause) {
        RedisFailure failure = RedisFailure.of(cause);
        batch.operations.forEach(operation -> operation.fail(failure));
        endCall();
        return null;
    }

    private void endCall() {
        inFlight.decrementAndGet();
        startCallIfRoom();
    }
}
