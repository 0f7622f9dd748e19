package dev.weir;

import java.time.Duration;

/**
 * Is told what the limiter decides. Make one a CDI bean, list it for {@code ServiceLoader}, or pass it to
 * {@link RateLimiter.Builder#listener}.
 *
 * <p>Methods run on the calling thread, or for {@code acquireAsync} on one of Weir's, so
 * they must be quick and thread-safe. What they throw is logged and fails
 * no request. A {@code caller} is the text in the Redis key, such as {@code user=alice}: escaped, and with secrets
 * replaced by digests.
 *
 * <pre>{@code
 * public class BanAudit implements RateLimitListener {
 *     public void onBanned(String policy, String caller, Duration length) {
 *         System.out.println(caller + " is shut out of " + policy + " for " + length);
 *     }
 * }
 * }</pre>
 */
public interface RateLimitListener {
    /**
     * A policy admitted a call.
     *
     * @param policy the policy's name
     * @param caller who called
     * @param decision the decision of all the call's policies
     */
    default void onGranted(String policy, String caller, Decision decision) {}

    /**
     * A policy refused a call.
     *
     * @param policy the policy's name
     * @param caller who called
     * @param decision the decision of all the call's policies
     */
    default void onRefused(String policy, String caller, Decision decision) {}

    /**
     * A policy in shadow mode would have refused a call.
     *
     * @param policy the policy's name
     * @param caller who called
     * @param decision the decision of the call's enforced policies
     */
    default void onShadowRefused(String policy, String caller, Decision decision) {}

    /**
     * A ban began on this node, by the policy's own rule or by hand.
     *
     * @param policy the policy's name
     * @param caller who is banned
     * @param length for how long
     */
    default void onBanned(String policy, String caller, Duration length) {}

    /**
     * A caller has reached a share of its limit that the policy's {@code notify-at} names. Across a fleet, one node is
     * told once in each window.
     *
     * @param policy the policy's name
     * @param caller who has reached it
     * @param percent the share
     * @param decision the caller's state under this policy
     */
    default void onThreshold(String policy, String caller, int percent, Decision decision) {}

    /**
     * Redis stopped answering. Called once for each outage, on any thread.
     *
     * @param cause the first failure
     */
    default void onStoreFailure(Throwable cause) {}

    /** Redis answers again. Called once for each outage, on any thread. */
    default void onStoreRecovered() {}
}
