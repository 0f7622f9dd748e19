package dev.weir.admin.internal;

import dev.weir.internal.account.PolicyCaller;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * The callers most refused, in bounded memory. When the table is full its lesser half goes, so a flood of one-off keys
 * cannot push out a caller who is refused again and again. A count can be too low, and is never too high.
 */
final class TopRefused {
    static final int CAPACITY = 1000;

    record Row(PolicyCaller who, long refusals) {}

    private final ConcurrentHashMap<PolicyCaller, LongAdder> counts = new ConcurrentHashMap<>();
    private final ReentrantLock trimming = new ReentrantLock();

    void add(PolicyCaller who, long refusals) {
        LongAdder count = counts.get(who);
        if (count == null) {
            if (counts.size() >= CAPACITY && !trim()) {
                return;
            }
            count = counts.computeIfAbsent(who, unused -> new LongAdder());
        }
        count.add(refusals);
    }

    /** No request waits for another's trimming; its refusal goes uncounted instead. */
    private boolean trim() {
        if (!trimming.tryLock()) {
            return false;
        }
        try {
            rows().skip(CAPACITY / 2).forEach(row -> counts.remove(row.who));
            return true;
        } finally {
            trimming.unlock();
        }
    }

    /** Takes out what was counted since the last time. */
    List<Row> drain() {
        counts.values().removeIf(count -> count.sum() == 0);
        List<Row> rows = rows().toList();
        rows.forEach(row -> counts.getOrDefault(row.who, new LongAdder()).add(-row.refusals));
        return rows;
    }

    /** Most refused first. */
    Stream<Row> rows() {
        return counts.entrySet().stream()
                .map(count -> new Row(count.getKey(), count.getValue().sum()))
                .filter(row -> row.refusals > 0)
                .sorted(Comparator.comparingLong(Row::refusals).reversed());
    }
}
