package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.api.EngineLimiter;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.PolicyDefinition;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Decides whether calls may go ahead. Thread-safe. Only Weir implements it.
 *
 * <pre>{@code
 * try (RateLimiter limiter = RateLimiter.builder(InMemoryStore.create())
 *         .policy(Policy.named("api").rate("5/s burst 7").build())
 *         .build()) {
 *     boolean go = limiter.tryAcquire("api", "alice").allowed();
 * }
 * }</pre>
 *
 * <p>{@code @Inject RateLimiter} gives the engine behind the filter and the annotation. A {@code String} key is of
 * the first kind in the policy's key expression; a {@link Key} says it in full.
 *
 * <p>On Redis a call blocks for one round trip, or until Redis has been silent for the store's timeout;
 * {@link #acquireAsync} does not block. An unknown policy, or a cost outside 0 to 10<sup>12</sup>, is an
 * {@link IllegalArgumentException}. A policy that denies on store failure throws
 * {@link RateLimiterUnavailableException} while Redis does not answer.
 */
public interface RateLimiter extends AutoCloseable {
    /**
     * Starts a limiter.
     *
     * @param store where it counts; closing the limiter closes it
     * @return a builder
     */
    static Builder builder(Store store) {
        return new Builder(store);
    }

    /**
     * Takes the policy's cost if it fits now.
     *
     * @param policy the policy's name
     * @param key the caller
     * @return the decision; a refusal has spent nothing
     */
    Decision tryAcquire(String policy, String key);

    /**
     * Takes several permits if they all fit now.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param cost how many permits
     * @return the decision; a refusal has spent nothing
     */
    Decision tryAcquire(String policy, String key, long cost);

    /**
     * Takes the policy's cost if it fits now.
     *
     * @param policy the policy's name
     * @param key the caller
     * @return the decision; a refusal has spent nothing
     */
    Decision tryAcquire(String policy, Key key);

    /**
     * Takes several permits if they all fit now.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param cost how many permits
     * @return the decision; a refusal has spent nothing
     */
    Decision tryAcquire(String policy, Key key, long cost);

    /**
     * Takes each policy's cost if they all fit now, and nothing otherwise.
     *
     * @param keysByPolicy the caller under each policy
     * @return one decision for them all
     */
    Decision tryAcquire(Map<String, Key> keysByPolicy);

    /**
     * Takes the policy's cost, waiting up to its {@code max-wait}, or as long as it takes if it sets none.
     *
     * @param policy the policy's name
     * @param key the caller
     * @return the decision; a refusal if the wait is too long, the cost can never fit or too many calls wait
     * @throws InterruptedException if interrupted while waiting; nothing was spent
     */
    Decision acquire(String policy, String key) throws InterruptedException;

    /**
     * Takes several permits, waiting up to a given time.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param cost how many permits
     * @param maxWait the longest wait
     * @return the decision; a refusal if the wait is too long, the cost can never fit or too many calls wait
     * @throws InterruptedException if interrupted while waiting; nothing was spent
     */
    Decision acquire(String policy, String key, long cost, Duration maxWait) throws InterruptedException;

    /**
     * Takes several permits, waiting up to a given time.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param cost how many permits
     * @param maxWait the longest wait
     * @return the decision; a refusal if the wait is too long, the cost can never fit or too many calls wait
     * @throws InterruptedException if interrupted while waiting; nothing was spent
     */
    Decision acquire(String policy, Key key, long cost, Duration maxWait) throws InterruptedException;

    /**
     * Takes several permits, waiting up to a given time, and holds no thread while Redis answers or while it waits.
     * Calls that wait on this node are served in the order in which they came.
     *
     * <p>The stage is complete at once if the answer is at hand. Otherwise it completes on a thread of Weir's, never on
     * one of Netty's. It fails where the blocking methods throw, except that a wrong argument is thrown here.
     * Cancelling its {@code CompletableFuture} ends the wait, and nothing stays spent.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param cost how many permits
     * @param maxWait the longest wait; zero only tries
     * @return the decision; a refusal if the wait is too long, the cost can never fit or too many calls wait
     */
    default CompletionStage<Decision> acquireAsync(String policy, Key key, long cost, Duration maxWait) {
        // Only an application's own wrapper gets here, which has nothing but the blocking methods.
        try {
            return CompletableFuture.completedFuture(acquire(policy, key, cost, maxWait));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(e);
        } catch (RateLimiterUnavailableException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /**
     * Tells whether the policy's cost would fit, and spends nothing.
     *
     * @param policy the policy's name
     * @param key the caller
     * @return the caller's state
     */
    Decision peek(String policy, String key);

    /**
     * Tells whether the policy's cost would fit, and spends nothing.
     *
     * @param policy the policy's name
     * @param key the caller
     * @return the caller's state
     */
    Decision peek(String policy, Key key);

    /**
     * Gives back what a decision took, once. Releases its slots too. Does nothing for a refusal, after
     * {@link #settleCost}, for permits that have already returned, or while the store that took them does not answer.
     *
     * @param decision a decision of this limiter
     */
    void refund(Decision decision);

    /**
     * Reports how a call ended. Policies whose {@code refund-on} names the status give their charge back; for the
     * others it becomes final, and can start a ban. Only the first report counts. Releases the decision's slots too.
     *
     * @param decision a decision of this limiter
     * @param status an HTTP status
     */
    void settle(Decision decision, int status);

    /**
     * Replaces the cost that a decision took, under each of its policies, with what the call really cost, and releases
     * its slots. Less goes back to the window that took it. More is charged even if it does not fit, and the caller
     * then waits out the debt. Only the first true cost counts, and none after a refund.
     *
     * @param decision a decision of this limiter
     * @param cost from 0 to 10^12
     * @throws IllegalArgumentException for any other cost, or under the {@code redisson} algorithm. The estimate then
     *     stands, and the slots are released.
     */
    default void settleCost(Decision decision, long cost) {
        throw new UnsupportedOperationException(getClass().getName() + " must hand settleCost on to Weir's limiter");
    }

    /**
     * Ends a call that a policy's {@code max-concurrent} counts, and leaves its charge in place. Call it in a
     * {@code finally} block: it does nothing for a refusal, or a second time.
     *
     * @param decision a decision of this limiter
     */
    default void release(Decision decision) {
        // An application's own wrapper may have nothing else, and no refund-on names this status.
        settle(decision, 0);
    }

    /**
     * Forgets a caller's usage and lifts its ban.
     *
     * @param policy the policy's name
     * @param key the caller
     * @throws RateLimiterUnavailableException if Redis does not answer
     */
    void reset(String policy, String key);

    /**
     * Forgets a caller's usage and lifts its ban.
     *
     * @param policy the policy's name
     * @param key the caller
     * @throws RateLimiterUnavailableException if Redis does not answer
     */
    void reset(String policy, Key key);

    /**
     * Has a policy refuse a caller for a time, on every node.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param length up to 366 days; zero lifts a ban and keeps the usage
     * @throws RateLimiterUnavailableException if Redis does not answer
     */
    void ban(String policy, String key, Duration length);

    /**
     * Has a policy refuse a caller for a time, on every node.
     *
     * @param policy the policy's name
     * @param key the caller
     * @param length up to 366 days; zero lifts a ban and keeps the usage
     * @throws RateLimiterUnavailableException if Redis does not answer
     */
    void ban(String policy, Key key, Duration length);

    /**
     * Wraps a client, so that its requests to a policy's {@code urls} keep to that policy, and pause when an answer
     * says so. A request that is refused is not sent: {@code send} throws {@link RateLimitExceededException}, and the
     * future of {@code sendAsync} fails with it.
     *
     * @param client sends the requests; closing it stays your job
     * @return a client to use in its place
     */
    default HttpClient limit(HttpClient client) {
        throw new UnsupportedOperationException(getClass().getName() + " must hand limit on to Weir's limiter");
    }

    /**
     * Refuses the calls that wait, and closes the store. An injected limiter ignores this, and stops with its
     * application.
     */
    @Override
    void close();

    /** Collects a limiter's policies and listeners. Not thread-safe. */
    final class Builder {
        private final Store store;
        private final List<PolicyDefinition> policies = new ArrayList<>();
        private final List<RateLimitListener> listeners = new ArrayList<>();

        private Builder(Store store) {
            this.store = requireNonNull(store);
        }

        /**
         * {@return this builder, with one more policy}
         *
         * @param policy the policy
         */
        public Builder policy(Policy policy) {
            policies.add(policy.definition());
            return this;
        }

        /**
         * {@return this builder, with more policies}
         *
         * @param more such as those of {@code Policies.from(properties)}
         */
        public Builder policies(Iterable<Policy> more) {
            more.forEach(this::policy);
            return this;
        }

        /**
         * {@return this builder, with one more listener}
         *
         * @param listener told of each decision
         */
        public Builder listener(RateLimitListener listener) {
            listeners.add(requireNonNull(listener));
            return this;
        }

        /**
         * {@return the limiter}
         *
         * @throws IllegalArgumentException if two policies have the same name, the store cannot count as one says, or
         *     Redis has refused the connection's set-up, such as its password. The store is then closed.
         */
        public RateLimiter build() {
            Engine engine = new Engine(store.backend(), listeners);
            try {
                engine.install(policies);
                engine.requireSoundConnection();
            } catch (IllegalArgumentException e) {
                engine.close(store::close);
                throw e;
            }
            return new EngineLimiter(engine, () -> engine.close(store::close));
        }
    }
}
