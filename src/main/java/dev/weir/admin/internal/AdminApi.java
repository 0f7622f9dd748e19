package dev.weir.admin.internal;

import dev.weir.Key;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Weir;
import java.lang.System.Logger.Level;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What an operator can ask and do. A wrong request is an {@link IllegalArgumentException}. */
final class AdminApi {
    private static final int MOST_REFUSED_SHOWN = 20;
    private static final Duration REFUSALS_HALVE_EVERY = Duration.ofMinutes(10);

    /** One request: who sent it, and its parameters, each "" if absent. */
    record Command(String operator, UnaryOperator<String> parameters) {
        String get(String name) {
            return parameters.apply(name);
        }

        String require(String name) {
            String value = get(name);
            if (value.isBlank()) {
                throw new IllegalArgumentException("the parameter \"" + name + "\" is missing");
            }
            return value;
        }
    }

    /** The routes that take a POST. */
    final Map<String, Function<Command, Object>> actions = Map.of(
            "/api/lookup",
            this::lookup,
            "/api/reset",
            this::reset,
            "/api/ban",
            this::ban,
            "/api/unban",
            this::unban,
            "/api/override",
            this::override,
            "/api/revert",
            this::revert,
            "/api/caller-override",
            this::overrideCaller,
            "/api/caller-revert",
            this::revertCaller);

    private final Weir weir;
    private final Engine engine;
    private final TopRefused topRefused = new TopRefused();
    private final Traffic traffic = new Traffic();

    AdminApi(Weir weir) {
        this.weir = weir;
        this.engine = weir.engine;
        engine.subscribeToRefusals(topRefused);
        traffic.sample(engine.policies());
        weir.every(Traffic.STEP, () -> traffic.sample(weir.engine.policies()));
        weir.every(REFUSALS_HALVE_EVERY, topRefused::fade);
    }

    Object state(Command command) {
        ActiveSettings active = weir.settings.active();
        return Json.object(
                "operator",
                command.operator(),
                "store",
                AdminViews.store(engine.backend().health()),
                "policies",
                active.settings.policies().stream()
                        .map(policy -> AdminViews.policy(policy, active))
                        .toList(),
                "traffic",
                traffic.series(command.get("policy").isBlank() ? "" : policy(command).id),
                "warnings",
                engine.warnings().list(),
                "mostRefused",
                topRefused
                        .rows()
                        .limit(MOST_REFUSED_SHOWN)
                        .map(AdminViews::refused)
                        .toList());
    }

    /** With no policy named, tries the key as each policy might have read it, and lists where it has usage or a ban. */
    private Object lookup(Command command) {
        if (!command.get("policy").isBlank() && !(command.get("id") + command.get("kind")).isBlank()) {
            return view(policy(command), command);
        }
        String key = command.require("key");
        List<CompiledPolicy> policies = command.get("policy").isBlank() ? engine.policies() : List.of(policy(command));
        List<CallResult> found = policies.stream()
                .flatMap(policy -> spellings(policy, key).map(caller -> look(policy, caller, command)))
                .filter(look -> look.policyResults[0].banMicros > 0
                        || Stream.of(look.policyResults[0].rateResults).anyMatch(rateResult -> rateResult.used() > 0))
                .sorted(Comparator.comparing((CallResult look) -> look.policyResults[0].retryMicros() == 0)
                        .thenComparing(look -> look.policyResults[0].permitRequest.caller.equals(CallerId.GLOBAL)))
                .toList();
        return found.isEmpty() && !command.get("policy").isBlank()
                ? view(policy(command), command)
                : Json.object("callers", found.stream().map(AdminViews::caller).toList());
    }

    private static Stream<CallerId> spellings(CompiledPolicy policy, String value) {
        KeyExpression key = policy.definition.key();
        Stream<CallerId> own = key.alternatives().stream()
                .filter(terms -> terms.size() == 1)
                .map(terms -> key.identify(terms.get(0), value));
        return Stream.concat(own, Stream.of(key.identify(Key.of("ip", value)))).distinct();
    }

    private Object reset(Command command) {
        CompiledPolicy policy = policy(command);
        CallerId caller = caller(policy, command);
        engine.reset(policy, caller);
        audit(command, "reset " + caller, policy);
        Object view = view(policy, command);
        topRefused.forget(policy, caller);
        return view;
    }

    private Object ban(Command command) {
        CompiledPolicy policy = policy(command);
        Duration length = Durations.parse(command.require("for"));
        engine.ban(policy, caller(policy, command), length);
        audit(command, "banned " + caller(policy, command) + " for " + Durations.format(length), policy);
        return view(policy, command);
    }

    private Object unban(Command command) {
        CompiledPolicy policy = policy(command);
        engine.ban(policy, caller(policy, command), Duration.ZERO);
        audit(command, "unbanned " + caller(policy, command), policy);
        return view(policy, command);
    }

    private Object override(Command command) {
        CompiledPolicy policy = policy(command);
        String rate = Text.tidy(command.get("rate"));
        String mode = Text.tidy(command.get("mode"));
        if ((rate + mode).isEmpty() || (rate + mode).contains("$")) {
            throw new IllegalArgumentException("give a rate such as \"100/min\", a mode such as \"shadow\", or both");
        }
        Optional<Instant> until = until(command);
        weir.settings.override(
                policy,
                new LiveOverride(rate, mode, until.map(Instant::toEpochMilli).orElse(0L), command.operator()));
        audit(
                command,
                "set rate " + Text.quote(rate) + " and mode " + Text.quote(mode) + " until "
                        + until.map(Instant::toString).orElse("reverted"),
                policy);
        return state(command);
    }

    private static Optional<Instant> until(Command command) {
        Instant now = Instant.now();
        try {
            Optional<Instant> until = !command.get("until").isBlank()
                    ? Optional.of(Instant.parse(command.get("until").strip()))
                    : command.get("for").isBlank()
                            ? Optional.empty()
                            : Optional.of(now.plus(Durations.parse(command.get("for"))));
            if (until.filter(end -> !end.isAfter(now) || end.isAfter(now.plus(Bounds.MAX_SPAN)))
                    .isPresent()) {
                throw new IllegalArgumentException("an override must end within the next 366 days, or have no end");
            }
            return until;
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("\"until\" is a moment, such as 2030-01-31T18:00:00Z", e);
        }
    }

    private Object revert(Command command) {
        CompiledPolicy policy = policy(command);
        weir.settings.override(policy, null);
        audit(command, "reverted the override", policy);
        return state(command);
    }

    private Object overrideCaller(Command command) {
        CompiledPolicy policy = policy(command);
        CallerId caller = caller(policy, command);
        String rate = Text.tidy(command.require("rate"));
        Optional<Instant> until = until(command);
        weir.callerOverrides.override(
                policy,
                caller,
                new LiveOverride(rate, "", until.map(Instant::toEpochMilli).orElse(0L), command.operator()));
        audit(
                command,
                "set rate " + Text.quote(rate) + " for " + caller + " until "
                        + until.map(Instant::toString).orElse("reverted"),
                policy);
        return view(policy, command);
    }

    private Object revertCaller(Command command) {
        CompiledPolicy policy = policy(command);
        weir.callerOverrides.override(policy, caller(policy, command), null);
        audit(command, "reverted the override for " + caller(policy, command), policy);
        return view(policy, command);
    }

    private Object view(CompiledPolicy policy, Command command) {
        return Json.object("callers", List.of(AdminViews.caller(look(policy, caller(policy, command), command))));
    }

    private CallResult look(CompiledPolicy policy, CallerId caller, Command command) {
        String plan = command.get("plan").isBlank()
                ? topRefused.planOf(policy, caller).orElse(null)
                : command.get("plan");
        return engine.peek(PermitRequest.of(policy, caller, plan, policy.cost));
    }

    private CompiledPolicy policy(Command command) {
        return engine.policy(command.require("policy"));
    }

    private static CallerId caller(CompiledPolicy policy, Command command) {
        if (!command.get("id").isBlank()) {
            return CallerId.parse(command.get("id"));
        }
        String key = command.require("key");
        return command.get("kind").isBlank() ? policy.identify(key) : policy.identify(Key.of(command.get("kind"), key));
    }

    private static void audit(Command command, String what, CompiledPolicy policy) {
        ThrottledLog.LOG.log(
                Level.INFO, "Operator " + Text.quote(command.operator()) + " " + what + " in policy " + policy.name());
    }
}
