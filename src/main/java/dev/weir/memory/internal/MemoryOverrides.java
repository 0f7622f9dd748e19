package dev.weir.memory.internal;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Overrides;
import dev.weir.internal.support.MicroClock;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The overrides of a node that counts alone. */
final class MemoryOverrides implements Overrides {
    private static final int MOST_CHANGES = 10_000;

    private final Map<String, LiveOverride> ofPolicies = new HashMap<>();
    private final Map<PolicyCaller, LiveOverride> ofCallers = new HashMap<>();

    /** Whose override each of the latest versions changed. */
    private final NavigableMap<Long, PolicyCaller> changes = new TreeMap<>();

    private final MicroClock clock;
    private long latest;

    MemoryOverrides(MicroClock clock) {
        this.clock = clock;
    }

    private void dropEnded(Map<?, LiveOverride> overrides) {
        long nowMillis = clock.date(clock.now()) / 1000;
        overrides.values().removeIf(override -> override.hasEnded(nowMillis));
    }

    @Override
    public synchronized Map<String, LiveOverride> ofPolicies() {
        dropEnded(ofPolicies);
        return Map.copyOf(ofPolicies);
    }

    @Override
    public synchronized void write(String policyId, @Nullable LiveOverride override) {
        ofPolicies.compute(policyId, (same, before) -> override);
    }

    @Override
    public synchronized Update ofCallersSince(long version) {
        boolean isWhole = version != latest && (version == 0 || !changes.containsKey(version + 1));
        if (isWhole) {
            dropEnded(ofCallers);
        }
        Map<PolicyCaller, Optional<LiveOverride>> found = new HashMap<>();
        (isWhole ? ofCallers.keySet() : changes.tailMap(version + 1).values())
                .forEach(whose -> found.put(whose, Optional.ofNullable(ofCallers.get(whose))));
        return new Update(latest, isWhole, found);
    }

    @Override
    public synchronized boolean write(PolicyCaller whose, @Nullable LiveOverride override) {
        if (override != null && ofCallers.size() >= MOST_CALLERS && !ofCallers.containsKey(whose)) {
            return false;
        }
        ofCallers.compute(whose, (same, before) -> override);
        changes.put(++latest, whose);
        changes.remove(latest - MOST_CHANGES);
        return true;
    }
}
