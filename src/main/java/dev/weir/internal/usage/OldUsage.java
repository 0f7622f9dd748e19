package dev.weir.internal.usage;

import dev.weir.internal.policy.CompiledPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Deletes the days of one policy that no node keeps any more. Usage has no expiry in a store, since Redis would take
 * that as leave to evict it, and a longer {@code keep-usage} would come too late for what is there.
 */
final class OldUsage {
    private final UsageStore store;
    private final BiPredicate<String, LocalDate> dropSome;
    private LocalDate lookedOn = LocalDate.MIN;
    private LocalDate next = LocalDate.MAX;
    private LocalDate last = LocalDate.MIN;

    /** {@code dropSome} is as in {@link UsageStore#dropSome}. */
    OldUsage(UsageStore store, BiPredicate<String, LocalDate> dropSome) {
        this.store = store;
        this.dropSome = dropSome;
    }

    /** Does a little of the work, if there is any, so that it holds no report up for long. */
    synchronized void step(CompiledPolicy policy, Instant now) {
        LocalDate today = LocalDate.ofInstant(now, policy.definition.zone());
        if (!today.equals(lookedOn)) {
            findOldDays(policy, now);
            lookedOn = today;
        }
        if (!next.isAfter(last)) {
            store.enter(policy.id, Ledger.DROPPED, next.toString(), now.toEpochMilli());
            next = dropSome.test(policy.id, next) ? next.plusDays(1) : next;
        }
    }

    /** The longest {@code keep-usage} of any node counts, so a slip in one deployment's settings deletes nothing. */
    private void findOldDays(CompiledPolicy policy, Instant now) {
        Ledger ledger = Ledger.read(store, policy.id, now);
        Duration keep = policy.definition.keepUsage();
        for (NodeReport report : ledger.nodes().values()) {
            keep = Collections.max(List.of(keep, report.keep()));
        }
        ZoneId zone = policy.definition.zone();
        last = LocalDate.ofInstant(now.minus(keep), zone).minusDays(1);
        next = ledger.dropped().equals(LocalDate.MIN)
                ? Collections.min(
                        List.of(last, LocalDate.ofInstant(ledger.since(), zone).minusDays(1)))
                : ledger.dropped();
        ledger.nodes().forEach((node, report) -> {
            // A silent node's report speaks of the day after it too.
            if (LocalDate.ofInstant(report.through(), zone).isBefore(ledger.dropped())) {
                store.enter(policy.id, Ledger.NODE + node, "", now.toEpochMilli());
            }
        });
    }
}
