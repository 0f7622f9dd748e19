package dev.weir.admin.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.PermitRequest;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The callers most refused on this node lately, in bounded memory. When the table is full its lesser half goes, so a
 * flood of one-off keys cannot push out a caller who is refused again and again.
 */
public final class TopRefused implements Consumer<PermitRequest> {
    static final int CAPACITY = 1000;

    record Row(PermitRequest permitRequest, long refusals) {}

    private record Who(String policyId, CallerId caller) {}

    private record Count(PermitRequest first, LongAdder refusals) {}

    private final ConcurrentHashMap<Who, Count> counts = new ConcurrentHashMap<>();
    private final ReentrantLock trimming = new ReentrantLock();

    public TopRefused() {}

    @Override
    public void accept(PermitRequest permitRequest) {
        Who who = new Who(permitRequest.policy.id, permitRequest.caller);
        Count count = counts.get(who);
        if (count == null) {
            if (counts.size() >= CAPACITY && !trim()) {
                return;
            }
            count = counts.computeIfAbsent(who, unused -> new Count(permitRequest, new LongAdder()));
        }
        count.refusals.increment();
    }

    /** No request waits for another's trimming; its refusal goes uncounted instead. */
    private boolean trim() {
        if (!trimming.tryLock()) {
            return false;
        }
        try {
            rows().skip(CAPACITY / 2).forEach(row -> forget(row.permitRequest.policy, row.permitRequest.caller));
            return true;
        } finally {
            trimming.unlock();
        }
    }

    /** Halves each count, so that old trouble fades. */
    void fade() {
        counts.values().removeIf(count -> {
            long refusals = count.refusals.sum();
            count.refusals.add(refusals / 2 - refusals);
            return refusals <= 1;
        });
    }

    void forget(CompiledPolicy policy, CallerId caller) {
        counts.remove(new Who(policy.id, caller));
    }

    /** Most refused first. */
    Stream<Row> rows() {
        return counts.values().stream()
                .map(count -> new Row(count.first, count.refusals.sum()))
                .sorted(Comparator.comparingLong(Row::refusals).reversed());
    }

    /** The plan that a caller was refused on, which the store does not know. */
    Optional<String> planOf(CompiledPolicy policy, CallerId caller) {
        return Optional.ofNullable(counts.get(new Who(policy.id, caller))).map(count -> count.first.plan());
    }
}
