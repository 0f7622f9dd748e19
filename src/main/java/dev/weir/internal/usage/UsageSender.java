package dev.weir.internal.usage;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;

/**
 * Sends one policy's usage from this node, and reports how far it has got. A batch has a number and goes again until
 * the store confirms it. The store remembers the number, so an outage loses nothing and nothing counts twice.
 */
final class UsageSender {
    private static final int MOST_IN_A_BATCH = 500;

    final UnsentTotals unsent;
    volatile CompiledPolicy policy;

    private final UsageStore store;
    private final String node;
    private final InstantSource clock;
    private final Queue<UsageStore.Batch> due = new ArrayDeque<>();
    private final NavigableMap<LocalDate, Long> confirmed = new TreeMap<>();
    private final NavigableMap<LocalDate, NodeReport.Loss> losses = new ConcurrentSkipListMap<>();
    private long lastBatch;
    private long round;
    private Instant through;
    private Duration longestKeep = Duration.ZERO;
    private boolean isKnownToStore;
    private boolean hasTriedToReport;
    private boolean hasStopped;

    UsageSender(
            CompiledPolicy policy,
            UsageStore store,
            String node,
            InstantSource clock,
            LongSupplier mostBytes,
            Warnings warnings) {
        this.policy = policy;
        this.store = store;
        this.node = node;
        this.clock = clock;
        this.through = clock.instant();
        this.unsent = new UnsentTotals(mostBytes, day -> {
            losses.put(day, NodeReport.Loss.NO_ROOM);
            UsageBook.warnOfLoss(policy, warnings);
        });
    }

    /** Sends all that was served so far. It blocks, and throws if the store does not answer. */
    synchronized void sendRound() {
        Instant begun = clock.instant();
        if (!isKnownToStore) {
            introduce(begun);
        }
        sendDue();
        cutBatches();
        sendDue();
        through = begun;
        round++;
        report();
    }

    /**
     * A node that the store never hears of leaves no trace. One that had to wait for the store may have followed such a
     * node.
     */
    private void introduce(Instant now) {
        if (hasTriedToReport) {
            dayOf(through)
                    .datesUntil(
                            Collections.max(List.of(dayOf(through), dayOf(now))).plusDays(1))
                    .forEach(day -> losses.putIfAbsent(day, NodeReport.Loss.STARTED_ALONE));
        }
        hasTriedToReport = true;
        report();
        isKnownToStore = true;
    }

    private LocalDate dayOf(Instant moment) {
        return LocalDate.ofInstant(moment, policy.definition.zone());
    }

    private void sendDue() {
        for (UsageStore.Batch batch; (batch = due.peek()) != null; due.remove()) {
            store.add(policy.id, batch);
            confirmed.merge(batch.day(), 1L, Long::sum);
        }
    }

    private void cutBatches() {
        Map<Map.Entry<LocalDate, Integer>, UsageStore.Batch> filling = new HashMap<>();
        LocalDate oldestKept = dayOf(clock.instant().minus(policy.definition.keepUsage()));
        unsent.takeAll().forEach((key, permits) -> {
            // A very late refund must not bring back a day that was deleted.
            if (permits == 0 || (permits < 0 && key.day().isBefore(oldestKept))) {
                return;
            }
            int page = Math.floorMod(key.caller().toString().hashCode(), store.pages());
            UsageStore.Batch batch = filling.get(Map.entry(key.day(), page));
            if (batch == null || batch.permits().size() == MOST_IN_A_BATCH) {
                batch = new UsageStore.Batch(key.day(), page, node, ++lastBatch, new HashMap<>());
                filling.put(Map.entry(key.day(), page), batch);
                due.add(batch);
            }
            batch.permits().put(key.caller(), permits);
        });
    }

    private void report() {
        Instant now = clock.instant();
        longestKeep = Collections.max(List.of(longestKeep, policy.definition.keepUsage()));
        confirmed.headMap(dayOf(now.minus(longestKeep))).clear();
        losses.headMap(dayOf(now.minus(longestKeep))).clear();
        store.enter(
                policy.id,
                Ledger.NODE + node,
                new NodeReport(round, through, hasStopped, longestKeep, confirmed, losses).format(),
                now.toEpochMilli());
    }

    /** Sends what it can, and says that no more will come. */
    synchronized void stop() {
        try {
            sendRound();
        } catch (RateLimiterUnavailableException e) {
            cutBatches();
            due.forEach(batch -> losses.put(batch.day(), NodeReport.Loss.STOPPED));
            if (!due.isEmpty()) {
                LOG.log(
                        Level.WARNING,
                        "Weir is stopping while its store does not answer, so the export lacks this node's usage"
                                + " of policy " + Text.quote(policy.name()) + " since " + through + ".");
            }
        }
        hasStopped = true;
        report();
    }
}
