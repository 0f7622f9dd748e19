package dev.weir.admin.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.config.internal.SettingName;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Weir;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator can ask and do. A wrong request is an {@link IllegalArgumentException}. */
final class AdminApi {
    /** The routes that take a GET and answer in JSON. */
    final Map<String, Function<Command, Object>> questions = Map.of("/api/state", this::state, "/api/bans", this::bans);

    /** The routes that take a POST. */
    final Map<String, Function<Command, Object>> actions = Map.ofEntries(
            Map.entry("/api/lookup", this::lookup),
            Map.entry("/api/reset", this::reset),
            Map.entry("/api/ban", this::ban),
            Map.entry("/api/unban", this::unban),
            Map.entry("/api/override", this::override),
            Map.entry("/api/override-check", this::checkOverride),
            Map.entry("/api/revert", this::revert),
            Map.entry("/api/caller-override", this::overrideCaller),
            Map.entry("/api/caller-revert", this::revertCaller));

    final Fleet fleet;

    private final Weir weir;
    private final Engine engine;

    AdminApi(Weir weir) {
        this.weir = weir;
        this.engine = weir.engine;
        this.fleet = new Fleet(weir);
    }

    private Object state(Command command) {
        return new StateView(weir, fleet)
                .of(
                        command.operator(),
                        command.get("policy").isBlank() ? "" : policy(command).id,
                        command.get("range").isBlank()
                                ? Timeline.Range.HOUR
                                : Text.choice(Timeline.Range.class, command.get("range")));
    }

    private Object bans(Command command) {
        long offset = command.get("offset").isBlank() ? 0 : RateSyntax.count(command.get("offset"));
        fleet.outbox.sendAndWait();
        return fleet.bans.list(command.get("search"), (int) Math.min(offset, Integer.MAX_VALUE));
    }

    private Object lookup(Command command) {
        Lookup lookup = new Lookup(weir, fleet.lastPlans, command);
        return command.get("policy").isBlank()
                ? lookup.underAllPolicies()
                : lookup.view(policy(command), lookup.callers(policy(command)));
    }

    private Object reset(Command command) {
        return changeCallers(command, caller -> "reset " + caller, (policy, caller) -> {
            // The caller's own rates may have periods that this node has not met.
            fleet.lastPlans
                    .inTheFleet(new PolicyCaller(policy.id, caller))
                    .filter(terms -> !terms.ownRates().isEmpty())
                    .ifPresent(terms -> policy.ownRates.learnPeriods(terms.ownRates()));
            engine.reset(policy, caller);
        });
    }

    private Object ban(Command command) {
        Duration length = Durations.parse(command.require("for"));
        if (length.isZero()) {
            throw new IllegalArgumentException("a ban needs a length above zero, such as \"1h\"; unban ends one");
        }
        return changeCallers(
                command, caller -> "banned " + caller + " for " + Durations.format(length), (policy, caller) -> {
                    engine.ban(policy, caller, length);
                    fleet.bans.note(new PolicyCaller(policy.id, caller), Durations.micros(length), command.operator());
                });
    }

    private Object unban(Command command) {
        return changeCallers(
                command, caller -> "unbanned " + caller, (policy, caller) -> engine.ban(policy, caller, Duration.ZERO));
    }

    private Object overrideCaller(Command command) {
        LiveOverride override = command.override(Text.tidy(command.require("rate")), "");
        return changeCallers(
                command,
                caller -> "set rate " + Text.quote(override.rate()) + " for " + caller + endOf(override),
                (policy, caller) -> weir.callerOverrides.override(policy, caller, override));
    }

    private Object revertCaller(Command command) {
        return changeCallers(
                command,
                caller -> "reverted the override for " + caller,
                (policy, caller) -> weir.callerOverrides.override(policy, caller, null));
    }

    private Object changeCallers(
            Command command, Function<CallerId, String> what, BiConsumer<CompiledPolicy, CallerId> change) {
        CompiledPolicy policy = policy(command);
        Lookup lookup = new Lookup(weir, fleet.lastPlans, command);
        List<Readings.Reading> callers = lookup.callers(policy);
        for (Readings.Reading reading : callers) {
            fleet.changes.make(
                    command.operator(),
                    policy,
                    what.apply(reading.caller()),
                    () -> change.accept(policy, reading.caller()));
        }
        return lookup.view(policy, callers);
    }

    private Object override(Command command) {
        if (!settingOf(command).isEmpty()) {
            LiveOverride changed =
                    command.override(Text.tidy(command.require("value")).replace("$", ""), "");
            return changePolicy(
                    command, "set " + settingOf(command) + " " + Text.quote(changed.rate()) + endOf(changed), changed);
        }
        String rate = Text.tidy(command.get("rate"));
        String mode = Text.tidy(command.get("mode"));
        if ((rate + mode).isEmpty() || (rate + mode).contains("$")) {
            throw new IllegalArgumentException("give a rate such as \"100/min\", a mode such as \"shadow\", or both");
        }
        LiveOverride override = command.override(rate, mode);
        String what = Stream.of(
                        rate.isEmpty() ? "" : "rate " + Text.quote(rate),
                        mode.isEmpty() ? "" : "mode " + Text.quote(mode))
                .filter(part -> !part.isEmpty())
                .collect(joining(" and ", "set ", endOf(override)));
        return changePolicy(command, what, override);
    }

    /** What {@code rate} would do in place of {@code current} that is easily overlooked. It changes nothing. */
    private Object checkOverride(Command command) {
        Algorithm algorithm = command.get("policy").isBlank()
                ? Algorithm.AUTO
                : policy(command).definition.algorithm();
        Function<Rate, String> counterOf = rate -> new CompiledRate(rate, algorithm, ZoneOffset.UTC).shape;
        List<Rate> current = RateSyntax.parse(command.require("current"));
        List<Rate> wanted = RateSyntax.parse(command.require("rate"));
        List<String> counters = current.stream().map(counterOf).toList();
        return Json.object(
                "dropped",
                        current.stream()
                                .filter(rate -> wanted.stream()
                                        .noneMatch(other -> other.period().equals(rate.period())))
                                .toList(),
                "startsAfresh",
                        wanted.stream()
                                .filter(rate -> !counters.contains(counterOf.apply(rate))
                                        && current.stream()
                                                .anyMatch(
                                                        other -> other.period().equals(rate.period())))
                                .toList(),
                "admitsNobody", wanted.stream().anyMatch(rate -> rate.burst().orElse(rate.permits()) == 0));
    }

    private Object revert(Command command) {
        return changePolicy(
                command,
                "reverted the override" + (settingOf(command).isEmpty() ? "" : " of " + settingOf(command)),
                null);
    }

    private Object changePolicy(Command command, String what, @Nullable LiveOverride override) {
        CompiledPolicy policy = policy(command);
        String target = LiveOverride.target(policy.id, settingOf(command));
        fleet.changes.make(command.operator(), policy, what, () -> {
            requireUnchanged(command, target);
            weir.settings.override(target, override);
        });
        fleet.outbox.sendAndWait();
        return state(command);
    }

    private static String endOf(LiveOverride override) {
        return " until "
                + (override.untilMillis() == 0
                        ? "reverted"
                        : Instant.ofEpochMilli(override.untilMillis()).truncatedTo(ChronoUnit.SECONDS));
    }

    private CompiledPolicy policy(Command command) {
        return engine.policy(command.require("policy"));
    }

    /** Empty for the policy's own rate and mode. */
    private String settingOf(Command command) {
        String setting = Text.tidy(command.get("setting"));
        String[] parts = setting.split("\\.", 2);
        String plan = parts.length == 1 ? "" : policy(command).planNamed(parts[1]);
        if (!setting.isEmpty()
                && !setting.equals("max-concurrent")
                && (plan.isEmpty() || !SettingName.BY_PLAN.contains(parts[0]))) {
            throw new IllegalArgumentException(
                    "\"setting\" is max-concurrent, or for one of the policy's plans rate.<plan> or max-concurrent.<plan>");
        }
        return plan.isEmpty() ? setting : parts[0] + "." + plan;
    }

    /** The page says what it showed as the override, so that one operator does not undo another's change unseen. */
    private void requireUnchanged(Command command, String target) {
        if (command.get("replaces").isEmpty()) {
            return;
        }
        LiveOverride current =
                engine.backend().shared().overrides().ofPolicies().get(target);
        if (!command.get("replaces").equals(current == null ? "|" : current.rate() + "|" + current.mode())) {
            throw new IllegalArgumentException((current == null
                            ? "Its override has ended or was reverted"
                            : current.author() + " has set " + (current.rate() + " " + current.mode()).strip())
                    + " since you opened this, so nothing was changed. Close it, and look again.");
        }
    }
}
