package dev.weir.redis.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.Verdict;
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

    Outcome decide(Claim[] claims, boolean spend) {
        health.degraded.increment();
        List<Claim> counted = new ArrayList<>();
        List<Verdict> verdicts = new ArrayList<>();
        for (Claim claim : claims) {
            switch (claim.policy.onStoreFailure()) {
                case DENY -> throw unavailable();
                case ALLOW -> verdicts.add(Verdict.uncounted(claim));
                case LOCAL -> counted.add(claim);
            }
        }
        Collections.addAll(verdicts, local.decide(counted.toArray(Claim[]::new), spend).verdicts);
        return Outcome.of(verdicts.toArray(Verdict[]::new), true);
    }

    RateLimiterUnavailableException unavailable() {
        return new RateLimiterUnavailableException("The rate limiter's store does not answer.", health.failure());
    }
}
