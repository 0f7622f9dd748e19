package dev.weir.redis.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.StoreHealth;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Decides while Redis does not. Its counters outlive an outage, so a Redis that comes and goes gives a caller one
 * extra limit on this node, not one for each outage.
 */
final class Fallback {
    final MemoryBackend local;

    private final StoreHealth health;

    Fallback(int maxKeys, StoreHealth health) {
        this.local = new MemoryBackend(InstantSource.system(), maxKeys);
        this.health = health;
    }

    CallResult decide(PermitRequest[] permitRequests, boolean spend) {
        health.degraded.increment();
        List<PermitRequest> counted = new ArrayList<>();
        List<PolicyResult> policyResults = new ArrayList<>();
        for (PermitRequest permitRequest : permitRequests) {
            switch (permitRequest.policy.onStoreFailure()) {
                case DENY -> throw unavailable();
                case ALLOW -> policyResults.add(PolicyResult.uncounted(permitRequest));
                case LOCAL -> counted.add(permitRequest);
            }
        }
        Collections.addAll(policyResults, local.decide(counted.toArray(PermitRequest[]::new), spend).policyResults);
        return CallResult.of(policyResults.toArray(PolicyResult[]::new), true);
    }

    RateLimiterUnavailableException unavailable() {
        return new RateLimiterUnavailableException("The rate limiter's store does not answer.", health.failure());
    }
}
