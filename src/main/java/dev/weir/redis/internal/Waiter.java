package dev.weir.redis.internal;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for Redis. A sleep with a timeout costs the kernel a timer, so of the callers who queue together
 * only a leader sets one. The others follow it: when it leaves, those still unanswered set their own.
 */
final class Waiter {
    /** Those who miss their leader's batch are woken twice, so they should be few. */
    private static final int MOST_FOLLOWERS = 15;

    private final Thread thread = Thread.currentThread();
    private final long untilNanos;
    /** The latest of a chain of followers; this waiter itself once it has left. */
    private final AtomicReference<@Nullable Waiter> followers = new AtomicReference<>();

    private @Nullable Waiter earlierFollower;
    private int place;
    private volatile boolean following;
    /** Set before the last look at the answer, so that no waking is lost. */
    private volatile boolean sleepy;
    /** A {@link ScriptReply} or a {@link RedisFailure}. */
    private volatile @Nullable Object answer;

    Waiter(long untilNanos) {
        this.untilNanos = untilNanos;
    }

    /** Relies on another's timer, unless that would ring too late or never, or enough rely on it already. */
    @SuppressWarnings("ReferenceEquality")
    boolean follow(Waiter leader) {
        if (untilNanos - leader.untilNanos < 0) {
            return false;
        }
        following = true;
        do {
            earlierFollower = leader.followers.get();
            place = earlierFollower == null ? 1 : earlierFollower.place + 1;
            if (earlierFollower == leader || place > MOST_FOLLOWERS) {
                following = false;
                earlierFollower = null;
                return false;
            }
        } while (!leader.followers.compareAndSet(earlierFollower, this));
        return true;
    }

    /** A waiter that others may follow calls this once, however its wait ends. */
    void leave() {
        for (Waiter next = followers.getAndSet(this); next != null; next = next.earlierFollower) {
            if (next.answer == null) {
                next.following = false;
                next.wake();
            }
        }
    }

    /** {@link #wake} must follow. */
    void succeed(ScriptReply reply) {
        answer = reply;
    }

    void fail(RedisFailure failure) {
        answer = failure;
        wake();
    }

    /** Waking a thread that never slept would cut short the next {@code park} in the application's own code. */
    void wake() {
        if (sleepy) {
            LockSupport.unpark(thread);
        }
    }

    /**
     * Watches for the answer without sleeping, and tells whether it saw it in time. It yields, because the thread
     * that brings the answer may need this very core.
     */
    @SuppressWarnings("ThreadPriorityCheck") // A scheduler that ignores the hint costs time alone.
    boolean watch(long nanos) {
        long until = System.nanoTime() + nanos;
        while (until - System.nanoTime() > 0) {
            if (answer != null) {
                return true;
            }
            Thread.yield();
        }
        return false;
    }

    /** An interrupt is kept for later: the wait is short, and must not lift the limit. */
    ScriptReply await() throws RedisFailure {
        boolean interrupted = false;
        sleepy = answer == null;
        for (long left; answer == null && (left = untilNanos - System.nanoTime()) > 0; ) {
            if (following) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, left);
            }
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
