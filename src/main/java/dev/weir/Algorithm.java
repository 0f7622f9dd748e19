package dev.weir;

/** How a policy counts. A rate with a burst is always a token bucket, and a monthly rate is always by calendar. */
public enum Algorithm {
    /** The default: {@link #SLIDING_WINDOW}. */
    AUTO,
    /** Never more than the limit in any span of the period's length. */
    SLIDING_WINDOW,
    /** The limit in each window; a window opens with its first request. */
    FIXED_WINDOW,
    /** Starts full and refills evenly. */
    TOKEN_BUCKET,
    /** The limit in each calendar minute, hour, day, week (from Monday) or month of the policy's zone. */
    CALENDAR,
    /** Redisson's {@code RRateLimiter}; in memory, {@link #SLIDING_WINDOW}. One rate, and no plans, refunds or bans. */
    REDISSON
}
