package dev.weir.admin.internal;

import dev.weir.internal.overload.Rank;
import dev.weir.internal.overload.Shedder;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The names, labels and meanings of Weir's metrics, from which Prometheus's text and Micrometer's meters are both made.
 */
final class MetricList {
    static final Family DECISIONS = new Family("ratelimit.decisions", true, "Calls decided, by policy and outcome.");
    static final Family LATENCY = new Family(
            "ratelimit.store.latency",
            false,
            "Round trips to Redis or transactions of the database, failed ones too; one may carry many decisions.");

    private static final Family PAUSES =
            new Family("ratelimit.pauses", true, "Answers that paused a policy's outgoing calls.");
    private static final Family SLOTS_HELD =
            new Family("ratelimit.slots.held", false, "Calls in progress that hold a slot.");
    private static final Family SLOTS_OVERDUE =
            new Family("ratelimit.slots.overdue", true, "Slots that max-hold took back.");
    private static final Family OVERRUN =
            new Family("ratelimit.permits.overrun", true, "Permits by which true costs were above their estimates.");
    private static final Family UNUSED =
            new Family("ratelimit.permits.unused", true, "Permits by which true costs were below their estimates.");

    /** {@code name} is as Micrometer spells it. What is no counter is a gauge, except for {@link #LATENCY}. */
    record Family(String name, boolean isCounter, String help) {}

    /** One figure. {@code labels} are names and values in turn. */
    record Series(Family family, List<String> labels, LongSupplier value) {}

    private MetricList() {}

    /** A policy has the figures of slots and of true costs only while it uses them. */
    static List<Series> of(CompiledPolicy policy) {
        PolicyMetrics metrics = policy.metrics;
        List<String> labels = List.of("policy", policy.name());
        List<Series> all = new ArrayList<>();
        for (PolicyMetrics.Outcome outcome : PolicyMetrics.Outcome.values()) {
            all.add(new Series(
                    DECISIONS,
                    List.of("policy", policy.name(), "outcome", outcome.label()),
                    () -> metrics.total(outcome)));
        }
        if (policy.canBePaused()) {
            all.add(new Series(PAUSES, labels, metrics.pauses::sum));
        }
        if (policy.definition.concurrency().isLimited()) {
            all.add(new Series(SLOTS_HELD, labels, metrics.slotsHeld::sum));
            all.add(new Series(SLOTS_OVERDUE, labels, metrics.slotsOverdue::sum));
        }
        if (policy.definition.settleFrom() != null || metrics.permitsOverrun.sum() + metrics.permitsUnused.sum() > 0) {
            all.add(new Series(OVERRUN, labels, metrics.permitsOverrun::sum));
            all.add(new Series(UNUSED, labels, metrics.permitsUnused::sum));
        }
        return all;
    }

    static List<Series> of(StoreHealth health) {
        return List.of(
                new Series(
                        new Family("ratelimit.store.up", false, "Whether the store answers."),
                        List.of("store", health.kind),
                        () -> health.isUp() ? 1 : 0),
                counter("ratelimit.store.outages", "Times that the store stopped answering.", health::outages),
                counter("ratelimit.degraded.decisions", "Calls decided without the store.", health.degraded::sum),
                counter(
                        "ratelimit.dropped.callers",
                        "Callers whose usage was dropped for want of memory.",
                        health.droppedCallers::sum));
    }

    private static Series counter(String name, String help, LongSupplier value) {
        return new Series(new Family(name, true, help), List.of(), value);
    }

    /** None unless {@code overload.paths} is set. */
    static List<Series> ofOverload(Weir weir) {
        if (weir.settings.active().overload == null) {
            return List.of();
        }
        Shedder shedder = weir.shedder;
        Family shed = new Family(
                "ratelimit.overload.shed",
                true,
                "Requests shed, or in shadow mode those that would have been, by class.");
        return Stream.concat(
                        Stream.of(
                                new Series(
                                        new Family(
                                                "ratelimit.overload.limit",
                                                false,
                                                "The learned limit on requests in progress; 0 while nothing is shed."),
                                        List.of(),
                                        shedder::limit),
                                new Series(
                                        new Family(
                                                "ratelimit.overload.in.progress",
                                                false,
                                                "Requests in progress on the paths that may be shed."),
                                        List.of(),
                                        shedder::inProgress)),
                        Stream.of(Rank.values())
                                .map(rank ->
                                        new Series(shed, List.of("class", Text.word(rank)), () -> shedder.shed(rank))))
                .toList();
    }
}
