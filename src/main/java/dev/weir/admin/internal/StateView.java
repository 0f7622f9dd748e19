package dev.weir.admin.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.OverloadRule;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.overload.Rank;
import dev.weir.internal.overload.Shedder;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The answer to {@code GET state}. */
final class StateView {
    private static final int MOST_REFUSED_SHOWN = 20;
    private static final int MOST_OVERRIDES_SHOWN = 50;

    private final Engine engine;
    private final ActiveSettings active;
    private final Fleet fleet;
    private final Shedder shedder;
    private final Map<String, CompiledPolicy> policies = new LinkedHashMap<>();

    StateView(Weir weir, Fleet fleet) {
        this.engine = weir.engine;
        this.active = weir.settings.active();
        this.fleet = fleet;
        this.shedder = weir.shedder;
        engine.policies().forEach(policy -> policies.put(policy.id, policy));
    }

    /** {@code chartedId} is a policy's, or "" for all. */
    Object of(String operator, String chartedId, Timeline.Range range) {
        // First, because it is what finds out that the store has just stopped answering.
        Object ofFleet = ofFleet(chartedId, range);
        return Json.object(
                "operator",
                operator,
                "store",
                AdminViews.store(engine.backend().health()),
                "policies",
                active.settings.policies().stream()
                        .map(policy -> AdminViews.policy(policy, active))
                        .toList(),
                "traffic",
                fleet.traffic.series(chartedId),
                "warnings",
                engine.warnings().list(),
                "callerOverrides",
                callerOverrides(),
                "overload",
                overload(),
                "fleet",
                ofFleet);
    }

    private Object ofFleet(String chartedId, Timeline.Range range) {
        long now = fleet.outbox.board.nowMillis();
        List<Nodes.Node> nodes = new ArrayList<>(List.of(fleet.nodes.own()));
        List<Object> changes;
        try {
            nodes.addAll(fleet.nodes.others());
            fleet.timeline(range).refresh(now);
            changes = fleet.changes.latest();
        } catch (RateLimiterUnavailableException e) {
            changes = null;
        }
        List<Tally> steps = fleet.timeline(range).steps(now);
        Tally sum = new Tally();
        steps.forEach(sum::add);
        Map<String, Object> byPolicy = new LinkedHashMap<>();
        policies.forEach((id, policy) -> byPolicy.put(policy.name(), figuresOf(id, sum, nodes)));
        return Json.object(
                "complete",
                changes != null,
                "range",
                Text.word(range),
                "nodes",
                nodes.stream().map(StateView::node).toList(),
                "traffic",
                AdminViews.series(range.step, range.steps, steps, chartedId),
                "policies",
                byPolicy,
                "mostRefused",
                ranking(sum.refused.rows()),
                "mostRefusedInShadow",
                ranking(sum.refused
                        .rows()
                        .filter(row -> row.who().policyId().endsWith(Fleet.IN_SHADOW))
                        .map(row -> new TopRefused.Row(
                                new PolicyCaller(
                                        row.who().policyId().replace(Fleet.IN_SHADOW, ""),
                                        row.who().caller()),
                                row.refusals()))),
                "changes",
                changes);
    }

    private static Object figuresOf(String policyId, Tally sum, List<Nodes.Node> nodes) {
        return Json.object(
                "decisions", AdminViews.byOutcome(outcome -> sum.count(policyId, outcome)),
                "slotsHeld",
                        nodes.stream()
                                .filter(Nodes.Node::isReporting)
                                .mapToLong(node -> node.slotsHeld().getOrDefault(policyId, 0L))
                                .sum());
    }

    private static Object node(Nodes.Node node) {
        return Json.object(
                "name", node.name(),
                "self", node.isThis(),
                "reporting", node.isReporting(),
                "silentForSeconds", node.silentMillis() / 1000,
                "warnings", node.warnings());
    }

    private List<Object> ranking(Stream<TopRefused.Row> rows) {
        return rows.filter(row -> policies.containsKey(row.who().policyId()))
                .limit(MOST_REFUSED_SHOWN)
                .map(this::refused)
                .toList();
    }

    private Object refused(TopRefused.Row row) {
        Map<String, @Nullable Object> view = AdminViews.who(
                requireNonNull(policies.get(row.who().policyId())), row.who().caller());
        view.put(
                "plan",
                fleet.lastPlans.onThisNode(row.who()).map(LastPlans.Terms::plan).orElse(""));
        view.put("refusals", row.refusals());
        return view;
    }

    private Object callerOverrides() {
        List<Object> shown = new ArrayList<>();
        long total = 0;
        for (CompiledPolicy policy : policies.values()) {
            for (CallerId caller : policy.callerOverrides.keySet()) {
                LiveOverride override = policy.overrideOf(caller);
                if (override != null && ++total <= MOST_OVERRIDES_SHOWN) {
                    Map<String, @Nullable Object> view = AdminViews.who(policy, caller);
                    view.put("override", AdminViews.override(override));
                    shown.add(view);
                }
            }
        }
        return Json.object("total", total, "callers", shown);
    }

    private @Nullable Object overload() {
        OverloadRule rule = active.overload;
        return rule == null
                ? null
                : Json.object(
                        "mode",
                        rule.settings.isShadow() ? "shadow" : "enforce",
                        "limit",
                        shedder.limit() == 0 ? null : shedder.limit(),
                        "inProgress",
                        shedder.inProgress(),
                        "routes",
                        shedder.tightRoutes(),
                        "shed",
                        Stream.of(Rank.values()).collect(Collectors.toMap(Text::word, shedder::shed)),
                        "mostShed",
                        shedder.mostShed().stream()
                                .map(shed -> Json.object("caller", shed.getKey().display(), "shed", shed.getValue()))
                                .toList());
    }
}
