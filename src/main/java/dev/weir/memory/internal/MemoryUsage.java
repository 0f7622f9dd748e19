package dev.weir.memory.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.UsageBook;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Warnings;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Usage by day on one node, for up to {@code memory.max-keys} callers of each policy and day. */
final class MemoryUsage implements UsageBook {
    private final Map<String, NavigableMap<LocalDate, Map<CallerId, Long>>> byPolicy = new HashMap<>();
    private final MicroClock clock;
    private final int maxKeys;
    private final Warnings warnings;

    MemoryUsage(MicroClock clock, int maxKeys, Warnings warnings) {
        this.clock = clock;
        this.maxKeys = maxKeys;
        this.warnings = warnings;
    }

    private NavigableMap<LocalDate, Map<CallerId, Long>> keptDays(CompiledPolicy policy) {
        NavigableMap<LocalDate, Map<CallerId, Long>> days =
                byPolicy.computeIfAbsent(policy.id, unused -> new TreeMap<>());
        days.headMap(policy.oldestKeptDay(clock)).clear();
        return days;
    }

    @Override
    public synchronized void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits) {
        Map<CallerId, Long> totals = keptDays(policy).computeIfAbsent(day, unused -> new HashMap<>());
        if (totals.size() < maxKeys || totals.containsKey(caller)) {
            totals.merge(caller, permits, Long::sum);
        } else {
            UsageBook.warnOfLoss(policy, warnings);
        }
    }

    @Override
    public void read(CompiledPolicy policy, LocalDate day, Consumer<Map<String, Long>> parts) {
        Map<CallerId, Long> copy;
        synchronized (this) {
            copy = new HashMap<>(keptDays(policy).getOrDefault(day, Map.of()));
        }
        Map<String, Long> totals = new TreeMap<>();
        copy.forEach((caller, permits) -> totals.put(caller.toString(), permits));
        parts.accept(totals);
    }
}
