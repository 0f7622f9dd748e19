package dev.weir;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The answer to one call, for all the policies that it was checked against. Only Weir implements it.
 *
 * <pre>{@code
 * Decision decision = limiter.tryAcquire("api", "alice");
 * if (!decision.allowed()) {
 *     decision.retryAfter().ifPresent(wait -> System.out.println("Try again in " + wait));
 * }
 * }</pre>
 */
public interface Decision {
    /** {@return whether the call may go ahead} */
    boolean allowed();

    /**
     * {@return the permits left under the tightest rate, or {@link Long#MAX_VALUE} if nothing is enforced} For a policy
     * with {@code max-concurrent} and no rate, its free slots count.
     */
    long remaining();

    /** {@return the permits that the call asked for; of several policies, the most} A true cost does not change it. */
    default long cost() {
        return 1;
    }

    /** {@return how long until the same call would be admitted; empty if it was, or if its cost can never fit} */
    Optional<Duration> retryAfter();

    /** {@return how long until every permit has returned} */
    Duration resetAfter();

    /** {@return whether this was decided without Redis, because Redis did not answer} */
    boolean degraded();

    /** {@return whether the caller is serving a ban} */
    boolean banned();

    /** {@return the names of the policies that refused; none if the call was allowed} */
    List<String> violatedPolicies();

    /** {@return what to tell a refused caller: the policy's message, or Weir's own; empty if the call was allowed} */
    Optional<String> message();

    /** {@return the state of each enforced rate} */
    List<Limit> limits();

    /** One rate of one policy, as the call left it. Only Weir implements it. */
    interface Limit {
        /** {@return the policy's name} */
        String policy();

        /** {@return the rate, which is that of the caller's plan} */
        Rate rate();

        /** {@return whether this rate refused the call} */
        boolean violated();

        /** {@return the permits in use, which after an overrun can be more than the limit} */
        default long used() {
            return rate().burst().orElse(rate().permits()) - remaining();
        }

        /** {@return the permits left} */
        long remaining();

        /** {@return how long until more permits are left than now; zero if none is in use} */
        Duration moreAfter();

        /** {@return how long until all of this rate's permits have returned} */
        Duration resetAfter();
    }
}
