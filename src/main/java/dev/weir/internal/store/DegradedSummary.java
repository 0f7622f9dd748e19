package dev.weir.internal.store;

import static dev.weir.internal.support.ThrottledLog.LOG;

import java.lang.System.Logger.Level;

/**
 * Sums up in the log the decisions made without the store, also where no outage was declared: a line a minute at most.
 */
final class DegradedSummary {
    private static final int EVERY_SECONDS = 60;

    private final StoreHealth health;
    private long reported;
    private long secondsSinceLine = EVERY_SECONDS;
    private long secondsDown;

    DegradedSummary(StoreHealth health) {
        this.health = health;
    }

    /** An outage has a line of its own, so its first sum waits for a minute, or for its end. */
    synchronized void countSecond() {
        secondsSinceLine++;
        secondsDown = health.isUp() ? 0 : secondsDown + 1;
        if (secondsSinceLine >= EVERY_SECONDS && (secondsDown == 0 || secondsDown >= EVERY_SECONDS)) {
            log();
        }
    }

    synchronized void log() {
        long fresh = health.degraded.sum() - reported;
        StoreFailure cause = health.lastDegradedBy;
        if (fresh > 0 && cause != null) {
            reported += fresh;
            secondsSinceLine = 0;
            LOG.log(
                    Level.WARNING,
                    "Decisions made without " + health.name + ": " + fresh + ". The latest cause: "
                            + cause.getMessage());
        }
    }
}
