package dev.weir.admin.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.store.Board;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The nodes that report, with the slots that each holds and its warnings. */
final class Nodes {
    private static final String TOPIC = "nodes";

    /** A node that has died stays listed, as silent, for this long. */
    private static final Duration LISTED = Duration.ofMinutes(10);

    private static final long SILENT_AFTER_MILLIS = 10_000;
    private static final int MOST_WARNINGS_POSTED = 20;

    /** {@code slotsHeld} is by policy id. */
    record Node(String name, boolean isThis, long silentMillis, Map<String, Long> slotsHeld, List<String> warnings) {
        boolean isReporting() {
            return silentMillis < SILENT_AFTER_MILLIS;
        }
    }

    /** Finding the host's name can wait for DNS, so that is done once, and not while the application starts. */
    private static final class ThisProcess {
        static final String NAME = ManagementFactory.getRuntimeMXBean().getName();
    }

    /** Random, because several applications on several hosts can have one name. */
    final String id = Long.toHexString(new SecureRandom().nextLong());

    private final Engine engine;
    private final Outbox outbox;

    Nodes(Engine engine, Outbox outbox) {
        this.engine = engine;
        this.outbox = outbox;
    }

    Node own() {
        Map<String, Long> slots = new HashMap<>();
        engine.policies().forEach(policy -> slots.put(policy.id, policy.metrics.slotsHeld.sum()));
        slots.values().removeIf(held -> held == 0);
        return new Node(ThisProcess.NAME, true, 0, slots, engine.warnings().list());
    }

    /** The name, how many policies hold slots, each of those and its number, and then the warnings. */
    void report() {
        Node own = own();
        List<Object> fields = new ArrayList<>(List.of(own.name, own.slotsHeld.size()));
        own.slotsHeld.forEach((policyId, held) -> Collections.addAll(fields, policyId, held));
        own.warnings.stream().limit(MOST_WARNINGS_POSTED).forEach(fields::add);
        outbox.add(TOPIC, id, LISTED, fields);
    }

    void leave() {
        outbox.add(TOPIC, id, Board.Entry.ENDED);
    }

    List<Node> others() {
        Map<String, Board.Entry> byId = outbox.board.read(TOPIC);
        byId.remove(id);
        return byId.values().stream()
                .map(this::read)
                .sorted(Comparator.comparing(Node::name))
                .toList();
    }

    private Node read(Board.Entry entry) {
        List<String> fields = Fields.split(entry.text());
        int warningsAt = 2 + 2 * Integer.parseInt(fields.get(1));
        Map<String, Long> slots = new HashMap<>();
        for (int i = 2; i < warningsAt; i += 2) {
            slots.put(fields.get(i), Long.parseLong(fields.get(i + 1)));
        }
        long silent = Math.max(0, outbox.board.nowMillis() + LISTED.toMillis() - entry.untilMillis());
        return new Node(fields.get(0), false, silent, slots, fields.subList(warningsAt, fields.size()));
    }
}
