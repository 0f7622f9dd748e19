package dev.weir.internal.store;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** How much a node may keep about its callers. Each part is null unless the user has set it. */
public record MemoryLimits(@Nullable Long budget, @Nullable Integer maxKeys) {
    public static final MemoryLimits DEFAULTS = new MemoryLimits(null, null);

    private static final int HEAP_PER_BUDGET = 10;
    private static final int DEFAULT_LIST_LENGTH = 100_000;

    public MemoryLimits {
        if (maxKeys != null && maxKeys < 1) {
            throw new IllegalArgumentException("the store needs room for at least one key");
        }
    }

    /** For the counters of all policies. Whoever asks for room for a number of callers, and sets no budget, gets it. */
    public long bytes() {
        if (budget != null) {
            return budget;
        }
        return maxKeys != null ? Long.MAX_VALUE : Runtime.getRuntime().maxMemory() / HEAP_PER_BUDGET;
    }

    public int callersOfPolicy() {
        return requireNonNullElse(maxKeys, Integer.MAX_VALUE);
    }

    /** The most that usage by day may take. */
    public long bytesOfUsage() {
        return (budget != null ? budget : Runtime.getRuntime().maxMemory() / HEAP_PER_BUDGET) / 2;
    }

    /** For what the operator's page keeps about callers. */
    public int callersOfList() {
        return requireNonNullElse(maxKeys, DEFAULT_LIST_LENGTH);
    }

    /** The settings that would make room for more counters. */
    public String settingsToRaise() {
        if (maxKeys == null) {
            return "ratelimit.memory.budget";
        }
        return budget == null ? "ratelimit.memory.max-keys" : "ratelimit.memory.budget and ratelimit.memory.max-keys";
    }
}
