package dev.weir.internal.store;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.policy.LiveOverride;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's overrides for single callers. Each method blocks, and throws {@link RateLimiterUnavailableException} if
 * the store does not answer.
 */
public interface CallerOverrides {
    /** Every node keeps them all in memory. */
    int MOST = 100_000;

    /** Differs after each change. It is as of the latest {@link Backend#overrides}, and costs no call of its own. */
    long version();

    Map<PolicyCaller, LiveOverride> readAll();

    /** Keeps one, or with null removes it. False if there is no room for another. */
    boolean write(PolicyCaller whose, @Nullable LiveOverride override);
}
