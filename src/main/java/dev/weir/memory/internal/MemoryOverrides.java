package dev.weir.memory.internal;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.CallerOverrides;
import dev.weir.internal.store.PolicyCaller;
import dev.weir.internal.support.MicroClock;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Overrides for single callers, on one node. */
final class MemoryOverrides implements CallerOverrides {
    private final Map<PolicyCaller, LiveOverride> overrides = new HashMap<>();
    private final MicroClock clock;
    private long version;

    MemoryOverrides(MicroClock clock) {
        this.clock = clock;
    }

    @Override
    public synchronized long version() {
        return version;
    }

    @Override
    public synchronized Map<PolicyCaller, LiveOverride> readAll() {
        long nowMillis = clock.date(clock.now()) / 1000;
        overrides.values().removeIf(override -> override.hasEnded(nowMillis));
        return new HashMap<>(overrides);
    }

    @Override
    public synchronized boolean write(PolicyCaller whose, @Nullable LiveOverride override) {
        if (override != null && overrides.size() >= MOST && !overrides.containsKey(whose)) {
            return false;
        }
        overrides.compute(whose, (same, before) -> override);
        version++;
        return true;
    }
}
