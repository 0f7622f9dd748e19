package dev.weir.redis.internal;

import dev.weir.internal.store.StoreHealth;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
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
    private final RedisConnection connection;
    private final Script script;
    private final RedisClock clock;
    private final StoreHealth health;
    private final Pace pace;
    private final Queue<Operation> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private volatile @Nullable Waiter latestLeader;

    Batcher(RedisConnection connection, Script script, RedisClock clock, StoreHealth health) {
        this.connection = connection;
        this.script = script;
        this.clock = clock;
        this.health = health;
        this.pace = new Pace(clock);
    }

    ScriptReply run(Operation operation) throws RedisFailure {
        Waiter waiter = operation.waiter;
        Waiter leader = latestLeader;
        boolean leads = leader == null || !waiter.follow(leader);
        try {
            if (leads) {
                latestLeader = waiter;
            }
            boolean lone = inFlight.get() == 0;
            queue.add(operation);
            startCallIfRoom(connection.thread);
            pace.linger(waiter, lone);
            return waiter.await();
        } finally {
            if (leads) {
                waiter.leave();
            }
        }
    }

    private void startCallIfRoom(Executor sender) {
        int most = pace.mostInFlight();
        for (int calls = inFlight.get(); calls < most && !queue.isEmpty(); calls = inFlight.get()) {
            if (inFlight.compareAndSet(calls, calls + 1)) {
                try {
                    sender.execute(this::send);
                } catch (RejectedExecutionException closed) {
                    inFlight.decrementAndGet();
                    nextBatch().fail(RedisFailure.of(closed));
                }
                return;
            }
        }
    }

    /** Leaves out operations whose callers have given up. */
    private Batch nextBatch() {
        latestLeader = null;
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
        if (batch.groups.isEmpty()) {
            endCall(connection.thread);
            return;
        }
        pace.sent(batch.operations(), batch.groups.size());
        long sent = System.nanoTime();
        try {
            Object argument = batch.encode(clock, sent);
            connection
                    .<byte[]>eval(script, RScript.ReturnType.VALUE, batch.keys, argument)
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
            for (List<Operation> group : batch.groups) {
                int length = ScriptReply.length(group.get(0));
                deliver(group, reply, at, length);
                at += length;
            }
            try {
                // Waking is slow, so Redis gets its next batch first.
                endCall(connection.atOnceIfOnThread());
            } finally {
                // Only now, so that a leader finds its followers answered.
                batch.groups.forEach(group -> group.forEach(operation -> operation.waiter.wake()));
            }
        } else {
            // Redis says that it was too late and did nothing, so those who still have time may safely go again.
            batch.groups.forEach(queue::addAll);
            endCall(connection.thread);
        }
    }

    private void deliver(List<Operation> group, ByteBuffer reply, int at, int length) {
        if (group.size() > 1 && !ScriptReply.wasCharged(reply, at + length)) {
            // Their sum did not fit and took nothing, but some of them may fit.
            group.forEach(operation -> queue.add(operation.alone()));
            return;
        }
        long later = group.size();
        for (Operation operation : group) {
            operation.waiter.succeed(new ScriptReply(
                    reply.slice(at, length), --later * operation.parts.get(0).cost()));
        }
    }

    private @Nullable Void abandon(Batch batch, Throwable cause) {
        batch.fail(RedisFailure.of(cause));
        endCall(connection.thread);
        return null;
    }

    private void endCall(Executor nextSender) {
        inFlight.decrementAndGet();
        startCallIfRoom(nextSender);
    }
}
