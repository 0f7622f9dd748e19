package dev.weir.internal.usage;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a store holds beside a policy's usage, so that an export can tell what it may lack. A store can lose anything,
 * so a day is whole only by what is there: the ledger is older than the day, each node has reported past it, and the
 * day has as many batches as the nodes say.
 *
 * @param since when the store made the ledger, which it does anew if it has lost it
 * @param dropped the latest day whose deletion has begun
 */
record Ledger(Instant since, LocalDate dropped, Map<String, NodeReport> nodes) {
    static final String DROPPED = "dropped";
    static final String NODE = "node:";

    /** A call that ends on one day may correct the day before. */
    private static final Duration LONGEST_CALL = Duration.ofMinutes(10);

    /** A node that is cut off looks like one that has crashed. Without this, one crash would mark every later bill. */
    private static final Duration TAKEN_FOR_DEAD_AFTER = Duration.ofDays(1);

    static Ledger read(UsageStore store, String policyId, Instant now) {
        Map<String, String> entries = store.ledger(policyId);
        Map<String, NodeReport> nodes = new HashMap<>();
        entries.forEach((name, text) -> {
            if (name.startsWith(NODE)) {
                nodes.put(name.substring(NODE.length()), NodeReport.parse(text));
            }
        });
        return new Ledger(
                Optional.ofNullable(entries.get(UsageStore.SINCE))
                        .map(Long::valueOf)
                        .map(Instant::ofEpochMilli)
                        .orElse(now),
                Optional.ofNullable(entries.get(DROPPED)).map(LocalDate::parse).orElse(LocalDate.MIN),
                nodes);
    }

    long batchesOf(LocalDate day) {
        return nodes.values().stream()
                .mapToLong(report -> report.batches().getOrDefault(day, 0L))
                .sum();
    }

    /** The gaps that stay whatever the nodes report next. */
    List<Gap> lastingGaps(ZoneId zone) {
        List<Gap> gaps = new ArrayList<>(List.of(Gap.before(since, zone, "this store")));
        gaps.add(new Gap(LocalDate.ofInstant(since, zone), dropped, Gap.DELETED));
        nodes.values()
                .forEach(report -> report.losses().forEach((day, loss) -> gaps.add(new Gap(day, day, loss.cause))));
        return gaps;
    }

    /**
     * The gaps of the other nodes that may not have sent all they served before an earlier reading. Two rounds later
     * they have, since the second began after it. Counting rounds needs no agreement between the nodes' clocks.
     */
    List<Gap> gapsOfSilence(Ledger earlier, String ownNode, ZoneId zone) {
        List<Gap> gaps = new ArrayList<>();
        nodes.forEach((node, report) -> {
            NodeReport before = earlier.nodes.get(node);
            if (before != null
                    && !node.equals(ownNode)
                    && !report.hasStopped()
                    && report.round() < before.round() + 2) {
                gaps.add(new Gap(
                        LocalDate.ofInstant(report.through().minus(LONGEST_CALL), zone),
                        LocalDate.ofInstant(report.through().plus(TAKEN_FOR_DEAD_AFTER), zone),
                        "a node has not reported since " + report.through().truncatedTo(ChronoUnit.SECONDS)
                                + "; it has crashed or is cut off"));
            }
        });
        return gaps;
    }
}
