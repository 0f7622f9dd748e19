package dev.weir.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.cli.log.LogCounts;
import dev.weir.cli.log.LoggedRequest;
import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.engine.Engine;
import dev.weir.runtime.internal.ActiveSettings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pass of the logs through the library's in-memory engine, on the log's clock. */
final class Replay {
    private static final int FEWEST_LINES_OF_A_PROXY = 20;

    /** A request, with the rules that it meets at each stage. */
    private record Routed(ReplayedRequest request, Call call, List<List<Rule>> stages) {}

    final LogCounts counts;
    final List<String> notes = new ArrayList<>();
    final List<PolicyReplay> policies;
    long firstMicros = -1;

    /** The store's own thread reads it too. */
    volatile long nowMicros;

    private final Scenario scenario;
    private final Map<String, PolicyReplay> byId = new HashMap<>();
    private final Majority commonestAddress = new Majority();
    private boolean hasFractions;
    private long outside;
    private long refusedAlready;
    private long withoutStatus;

    /** {@code callers} can be those of an earlier pass. */
    Replay(Scenario scenario, Survey survey, Callers callers) throws IOException {
        this.scenario = scenario;
        List<PolicySettings> all = scenario.settings().policies();

        Engine engine = SettingsFile.engine(
                () -> Instant.ofEpochSecond(nowMicros / 1_000_000, nowMicros % 1_000_000 * 1000),
                Integer.MAX_VALUE,
                List.of());
        ActiveSettings active = scenario.file().activate(scenario.settings(), engine);
        all.forEach(policy -> byId.put(
                policy.definition().id(),
                new PolicyReplay(
                        engine.policy(policy.definition().id()),
                        survey.obstacle(policy).orElse(null),
                        callers)));
        this.policies = all.stream().map(policy -> of(policy.definition().id())).toList();
        try {
            this.counts = scenario.logs().read(line -> route(line, active), routed -> {
                replay(routed, engine);
                return true;
            });
        } finally {
            engine.close(engine.backend()::close);
        }
        all.forEach(policy -> addCaveats(policy, survey));
        addNotes(engine);
    }

    PolicyReplay of(String policyId) {
        return requireNonNull(byId.get(policyId));
    }

    /** The part of the work that does not depend on the earlier requests. */
    private Routed route(LoggedRequest line, ActiveSettings active) {
        ReplayedRequest request = scenario.requestOf(line);
        Call call = new Call(request, null, active.addresses);
        commonestAddress.add(call.address().orElse(""));
        List<String> path = request.path();
        return new Routed(
                request,
                call,
                path == null
                        ? List.of()
                        : List.copyOf(
                                Routing.rulesFor(active, line.method(), path).values()));
    }

    private void replay(Routed routed, Engine engine) {
        LoggedRequest line = routed.request.line();
        nowMicros = Math.max(nowMicros, line.micros());
        firstMicros = firstMicros < 0 ? line.micros() : firstMicros;
        hasFractions |= line.micros() % 1_000_000 != 0;
        refusedAlready += line.status() == 429 ? 1 : 0;
        withoutStatus += line.status() == 0 ? 1 : 0;
        outside += routed.request.path() == null ? 1 : 0;
        List<CallResult> admitted = new ArrayList<>(1);
        int status = line.status();
        for (List<Rule> rules : routed.stages) {
            CallResult result;
            try {
                result = decide(rules, routed.request, routed.call, engine);
            } catch (BadCallException e) {
                status = e.status;
                break;
            }
            if (!result.allowed()) {
                status = 429;
                break;
            }
            admitted.add(result);
        }
        for (CallResult result : admitted) {
            if (result.needsSettling()) {
                engine.settlements.await(engine.settlements.settleStatus(result, status));
            }
        }
    }

    private CallResult decide(List<Rule> rules, ReplayedRequest request, Call call, Engine engine) {
        List<PermitRequest> asked = new ArrayList<>(rules.size());
        for (Rule rule : rules) {
            PolicyReplay policy = of(rule.policy.id);
            if (policy.obstacle == null && request.mayHide(policy.definition.key())) {
                policy.skipped++;
            } else if (policy.obstacle == null) {
                Optional.ofNullable(ask(rule, policy, call, request.line()))
                        .ifPresent(one -> asked.add(one.withoutSlot()));
            }
        }
        CallResult result = asked.isEmpty() ? CallResult.UNLIMITED : engine.decide(asked.toArray(PermitRequest[]::new));
        for (PolicyResult one : result.policyResults) {
            of(one.permitRequest.policy.id).add(one, result.allowed(), nowMicros, request.line());
        }
        return result;
    }

    private @Nullable PermitRequest ask(Rule rule, PolicyReplay policy, Call call, LoggedRequest line) {
        try {
            return rule.permitRequest(call, () -> rule.costOf(call), false);
        } catch (BadCallException blocked) {
            policy.addBlocked(rule.callerOf(call), nowMicros, line);
            throw blocked;
        }
    }

    private void addCaveats(PolicySettings settings, Survey survey) {
        PolicyReplay policy = of(settings.definition().id());
        if (policy.obstacle == null) {
            policy.caveats.addAll(survey.caveats(settings, hasFractions));
        }
        if (policy.skipped > 0) {
            policy.caveats.add("Left out, because their key may have been in a form: "
                    + Terminal.several(policy.skipped, "request") + ".");
        }
        if (policy.obstacle == null
                && withoutStatus > 0
                && !policy.definition.refundOn().isEmpty()) {
            policy.caveats.add(
                    "Not refunded, because the log has no status: " + Terminal.several(withoutStatus, "request") + ".");
        }
    }

    private void addNotes(Engine engine) {
        long readable = counts.lines - counts.unreadable;
        notes.addAll(counts.notes);
        if (readable >= FEWEST_LINES_OF_A_PROXY && commonestAddress.isNearlyAllOf(readable)) {
            notes.add("Nearly all lines are from " + commonestAddress.value
                    + ", which is probably a proxy. Then all callers"
                    + " count as one. Log the forwarded-for header, and set ratelimit.trusted-proxies.");
        }
        if (counts.late > 0) {
            notes.add("Replayed late, because they were too far out of order to be sorted: "
                    + Terminal.several(counts.late, "line")
                    + ". Give each node's log as a file of its own, or sort it.");
        }
        if (outside > 0) {
            notes.add("Outside the context path: " + Terminal.several(outside, "line") + ".");
        }
        if (refusedAlready > 0) {
            notes.add("The log has " + Terminal.several(refusedAlready, "request")
                    + " that got a 429. They are replayed like any other.");
        }

        engine.warnings().list().stream()
                .filter(warning -> !warning.contains("RateLimitListener"))
                .forEach(notes::add);
    }
}
