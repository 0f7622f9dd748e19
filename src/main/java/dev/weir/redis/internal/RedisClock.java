package dev.weir.redis.internal;

/**
 * Estimates Redis's clock from the time in its replies, so that a script can be told its deadline in Redis's own
 * terms however far this node's clock is off. The estimate errs early, so a script never runs later than meant.
 */
final class RedisClock {
    private volatile long offsetMicros;
    private volatile long fastestTripNanos = Long.MAX_VALUE;
    private volatile long heardNanos = System.nanoTime();

    /** Redis's time when {@link System#nanoTime} reads the given value. */
    long at(long nanos) {
        return nanos / 1000 + offsetMicros;
    }

    synchronized void observe(long redisMicros, long sentNanos, long receivedNanos) {
        long least = redisMicros - receivedNanos / 1000;
        long most = redisMicros - sentNanos / 1000;
        if (offsetMicros < least || offsetMicros > most) {
            offsetMicros = least;
        }
        fastestTripNanos = Math.min(fastestTripNanos, receivedNanos - sentNanos);
        heardNanos = receivedNanos;
    }

    long fastestTripNanos() {
        return fastestTripNanos;
    }

    boolean heardSince(long nanos) {
        return heardNanos - nanos > 0;
    }
}
