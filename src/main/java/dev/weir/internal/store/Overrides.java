package dev.weir.internal.store;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.policy.LiveOverride;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The operators' live overrides, of policies and for single callers. Each method blocks, and throws
 * {@link RateLimiterUnavailableException} if the store does not answer.
 */
public interface Overrides {
    /** Every node keeps them all in memory. */
    int MOST_CALLERS = 100_000;

    /**
     * What brings a node's overrides for single callers up to a version. An empty value is one that was reverted.
     *
     * @param isWhole whether these are all that there are, and not just those that have changed
     */
    record Update(long version, boolean isWhole, Map<PolicyCaller, Optional<LiveOverride>> overrides) {}

    /** Those that have not ended, by policy id. */
    Map<String, LiveOverride> ofPolicies();

    /** Keeps one, or with null removes it. */
    void write(String policyId, @Nullable LiveOverride override);

    /** Up to the latest {@link #ofPolicies} at least, and with no call if nothing changed. Versions start at zero. */
    Update ofCallersSince(long version);

    /** Keeps one, or with null removes it. False if there is no room for another. */
    boolean write(PolicyCaller whose, @Nullable LiveOverride override);
}
