package dev.weir.redis.internal;

import dev.weir.internal.support.MicroClock;

/**
 * One server's clock, as this node estimates it, for telling a script its deadline.
 *
 * <p>A node that has stopped waiting for a script decides the call by itself. But the script may still be on its way,
 * or in the input of a frozen Redis, and if it ran later it would charge for a call that was already decided. So each
 * batch says when it is too late to write. The node's own date is no good for that, since it can be minutes off.
 * Instead each reply carries Redis's time, which was read between the sending and the receipt. The estimate takes the
 * earliest time that this allows, so a script may be turned down a little early, and then goes again, but never runs
 * later than meant.
 */
final class RedisClock {
    private long offsetMicros;

    /** Redis's time at a moment of {@link MicroClock#SYSTEM}. Before any reply it is long past, and a batch late. */
    long at(long micros) {
        return micros + offsetMicros;
    }

    /** Takes the time in a reply that has just come. */
    void observe(long redisMicros, long sentMicros) {
        long least = redisMicros - MicroClock.SYSTEM.now();
        if (offsetMicros < least || offsetMicros > redisMicros - sentMicros) {
            offsetMicros = least;
        }
    }
}
