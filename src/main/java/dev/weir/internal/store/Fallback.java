package dev.weir.internal.store;

import dev.weir.RateLimiterUnavailableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Decides while a remote store does not, as each policy's {@code on-store-failure} says. */
final class Fallback {
    private final Backend local;
    private final StoreHealth health;

    Fallback(Backend local, StoreHealth health) {
        this.local = local;
        this.health = health;
    }

    CallResult decide(PermitRequest[] permitRequests, boolean spend, StoreFailure failure) {
        List<PermitRequest> counted = new ArrayList<>();
        List<PolicyResult> results = new ArrayList<>();
        for (PermitRequest permitRequest : permitRequests) {
            switch (permitRequest.policy.onStoreFailure()) {
                case DENY -> {
                    health.degraded.increment();
                    throw unavailable(failure);
                }
                case ALLOW -> results.add(PolicyResult.uncharged(permitRequest, new RateResult[0], 0, false));
                case LOCAL -> counted.add(permitRequest);
            }
        }
        Backend.Intent intent = spend ? Backend.Intent.SPEND : Backend.Intent.LOOK;
        Collections.addAll(
                results,
                local.decide(counted.toArray(PermitRequest[]::new), intent).join().policyResults);
        return CallResult.of(results.toArray(PolicyResult[]::new), true);
    }

    static RateLimiterUnavailableException unavailable(Throwable cause) {
        return new RateLimiterUnavailableException("The rate limiter's store does not answer.", cause);
    }
}
