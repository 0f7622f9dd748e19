package dev.weir.redis.internal;

import dev.weir.internal.Backend;
import dev.weir.internal.Claim;
import dev.weir.internal.Quota;
import dev.weir.internal.Reading;
import dev.weir.internal.Verdict;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One all-or-nothing step for {@code decide.lua}, and the place where its caller waits for the reply. */
final class Operation {
    /** With the codes of {@code decide.lua}. */
    enum Kind {
        SPEND(1),
        LOOK(2),
        SETTLE(3),
        BAN(4),
        RESET(5);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    /**
     * What the operation does to one caller under one policy.
     *
     * @param stem what its keys begin with
     * @param receipts for each quota, when settling
     */
    record Part(String stem, int flags, long cost, long banMicros, List<Quota> quotas, List<Reading> receipts) {
        static final int PROVISIONAL = 1;
        static final int SHADOW = 2;
        static final int CLOSE = 1;
        static final int REFUND = 2;
    }

    private static final int CLAIM_REPLY_BYTES = 9;
    private static final int COUNTER_REPLY_BYTES = 56;

    final Kind kind;
    final List<Part> parts;
    final long deadlineNanos;

    private final Thread caller = Thread.currentThread();
    /** A {@link ByteBuffer} or a {@link RedisFailure}. */
    private volatile @Nullable Object answer;

    Operation(Kind kind, List<Part> parts, long deadlineNanos) {
        this.kind = kind;
        this.parts = parts;
        this.deadlineNanos = deadlineNanos;
    }

    int replyBytes() {
        int bytes = 0;
        if (kind == Kind.SPEND || kind == Kind.LOOK) {
            for (Part part : parts) {
                bytes += CLAIM_REPLY_BYTES + COUNTER_REPLY_BYTES * part.quotas.size();
            }
        }
        return bytes;
    }

    void succeed(ByteBuffer reply) {
        answer = reply;
        LockSupport.unpark(caller);
    }

    void fail(RedisFailure failure) {
        answer = failure;
        LockSupport.unpark(caller);
    }

    /** Waits for the reply. An interrupt is kept for later: the wait is short, and must not lift the limit. */
    ByteBuffer await(long untilNanos) throws RedisFailure {
        boolean interrupted = false;
        for (long left = untilNanos - System.nanoTime();
                answer == null && left > 0;
                left = untilNanos - System.nanoTime()) {
            LockSupport.parkNanos(this, left);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        Object got = answer;
        if (got instanceof ByteBuffer reply) {
            return reply;
        }
        throw got instanceof RedisFailure failure ? failure : RedisFailure.timeout();
    }

    /** Reads the next claim's part of a reply. */
    static Verdict readVerdict(Claim claim, ByteBuffer reply, Backend store) {
        long banLeft = number(reply);
        byte event = reply.get();
        Reading[] readings = new Reading[claim.quotas.length];
        for (int i = 0; i < readings.length; i++) {
            long used = number(reply);
            long retry = number(reply);
            readings[i] = new Reading(
                    claim.quotas[i],
                    used,
                    retry < 0 ? Reading.NEVER : retry,
                    number(reply),
                    number(reply),
                    number(reply),
                    number(reply),
                    number(reply));
        }
        return new Verdict(claim, readings, banLeft, event == 2, event == 1 ? store : null);
    }

    private static long number(ByteBuffer reply) {
        return (long) reply.getDouble();
    }
}
