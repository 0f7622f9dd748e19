package dev.weir.internal.usage;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.key.CallerId;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** What a node has served under one policy and has yet to send, within a number of bytes. Thread-safe. */
final class UnsentTotals {
    private static final int MOST_REGULARS = 10_000;

    record DayOfCaller(LocalDate day, CallerId caller) {}

    private final LongSupplier mostBytes;
    private final Consumer<LocalDate> onLoss;

    /** The callers that were sent last, the latest at the end. */
    private final Set<CallerId> regulars = new LinkedHashSet<>();

    private Map<DayOfCaller, Long> totals = new HashMap<>();
    private long bytes;

    UnsentTotals(LongSupplier mostBytes, Consumer<LocalDate> onLoss) {
        this.mostBytes = mostBytes;
        this.onLoss = onLoss;
    }

    synchronized void add(LocalDate day, CallerId caller, long permits) {
        DayOfCaller key = new DayOfCaller(day, caller);
        bytes += totals.containsKey(key) ? 0 : UsageBook.bytesOfTotal(caller);
        totals.merge(key, permits, Long::sum);
        if (bytes > mostBytes.getAsLong()) {
            dropAQuarter();
        }
    }

    /**
     * A long outage can meet a flood of strangers. They go before the regulars and before refunds, the smallest first.
     */
    private void dropAQuarter() {
        totals.entrySet().stream()
                .sorted(Comparator.<Map.Entry<DayOfCaller, Long>, Boolean>comparing(
                                total -> total.getValue() < 0 || regulars.contains(total.getKey().caller))
                        .thenComparingLong(total -> Math.abs(total.getValue())))
                .limit(totals.size() / 4 + 1)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(key -> {
                    bytes -= UsageBook.bytesOfTotal(key.caller);
                    if (requireNonNull(totals.remove(key)) != 0) {
                        onLoss.accept(key.day);
                    }
                });
    }

    synchronized Map<DayOfCaller, Long> takeAll() {
        Map<DayOfCaller, Long> taken = totals;
        totals = new HashMap<>();
        bytes = 0;
        taken.keySet().stream().limit(MOST_REGULARS).forEach(key -> {
            regulars.remove(key.caller);
            regulars.add(key.caller);
            if (regulars.size() > MOST_REGULARS) {
                regulars.remove(regulars.iterator().next());
            }
        });
        return taken;
    }
}
