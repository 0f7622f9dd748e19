package dev.weir.redis.internal;

import dev.weir.internal.Claim;
import dev.weir.internal.Quota;
import dev.weir.internal.Reading;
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

    final Kind kind;
    final List<Part> parts;
    final long deadlineNanos;

    private @Nullable Claim mergeable;
    private final Thread caller = Thread.currentThread();
    /** A {@link ScriptReply} or a {@link RedisFailure}. */
    private volatile @Nullable Object answer;

    Operation(Kind kind, List<Part> parts, long deadlineNanos) {
        this.kind = kind;
        this.parts = parts;
        this.deadlineNanos = deadlineNanos;
    }

    /** Lets this spend of one claim travel as part of a sum of equal ones. */
    Operation mergeableAs(Claim claim) {
        mergeable = claim.policy.shadow || claim.cost == 0 ? null : claim;
        return this;
    }

    @Nullable
    Claim mergeable() {
        return mergeable;
    }

    Operation alone() {
        mergeable = null;
        return this;
    }

    void succeed(ScriptReply reply) {
        answer = reply;
        LockSupport.unpark(caller);
    }

    void fail(RedisFailure failure) {
        answer = failure;
        LockSupport.unpark(caller);
    }

    /** Watches for the reply without sleeping, for a while. */
    void spin(long nanos) {
        long until = System.nanoTime() + nanos;
        while (answer == null && until - System.nanoTime() > 0) {
            Thread.onSpinWait();
        }
    }

    /** Waits for the reply. An interrupt is kept for later: the wait is short, and must not lift the limit. */
    ScriptReply await(long untilNanos) throws RedisFailure {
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
        if (got instanceof ScriptReply reply) {
            return reply;
        }
        throw got instanceof RedisFailure failure ? failure : RedisFailure.timeout();
    }
}
