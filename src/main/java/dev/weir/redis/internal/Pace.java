package dev.weir.redis.internal;

/**
 * How many calls a {@link Batcher} keeps in flight, and what its callers do before they sleep. Where Redis is near,
 * falling asleep and being woken costs more than the call. Only speed depends on this class, so threads may race on
 * its fields.
 */
final class Pace {
    private static final int MOST_IN_FLIGHT = 8;
    /** A shorter round trip is near. A longer one has room for more calls on the wire: one more for each of these. */
    private static final long NEAR_NANOS = 200_000;
    /** Several trips: a watch after a rest finds the cores asleep, and if it always missed, the rests would not end. */
    private static final long LONGEST_WATCH_NANOS = 1_000_000;

    private static final int LONGEST_REST = 1023;
    /** So many claims to a decision leave Redis with next to nothing to do. */
    private static final int CROWD = 4;

    private final RedisClock clock;
    private volatile boolean crowded;
    /** How many lone callers sleep at once after the next watch in vain, and how many still do after the last. */
    private int rest;

    private int restLeft;

    Pace(RedisClock clock) {
        this.clock = clock;
    }

    void sent(int operations, int decisions) {
        crowded = operations >= CROWD * decisions;
    }

    /** A second call keeps Redis busy while the first is answered. For a crowd on one key it only halves the batch. */
    int mostInFlight() {
        long trips = clock.fastestTripNanos() / NEAR_NANOS;
        return trips == 0 && crowded ? 1 : (int) Math.min(MOST_IN_FLIGHT, 2 + trips);
    }

    /** May spare the caller its sleep. {@code lone} is whether no call was in flight when it came. */
    @SuppressWarnings("ThreadPriorityCheck") // A scheduler that ignores the hint costs time alone.
    void linger(Waiter waiter, boolean lone) {
        if (clock.fastestTripNanos() >= NEAR_NANOS) {
            return;
        }
        if (crowded) {
            // By the time the rest of the crowd has had its turn, the answer is often there.
            Thread.yield();
        } else if (lone && takesTurnToWatch()) {
            watched(waiter.watch(LONGEST_WATCH_NANOS));
        }
    }

    boolean takesTurnToWatch() {
        int left = restLeft;
        restLeft = Math.max(0, left - 1);
        return left == 0;
    }

    /** On a busy machine or beside a slow Redis a watch only burns time, so each one in vain makes the next rarer. */
    void watched(boolean paid) {
        if (paid) {
            rest /= 2;
        } else {
            restLeft = rest;
            rest = Math.min(LONGEST_REST, 2 * rest + 1);
        }
    }
}
