package dev.weir.admin.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the callers that an operator's request names. */
final class Lookup {
    private final Weir weir;
    private final LastPlans lastPlans;
    private final Command command;

    Lookup(Weir weir, LastPlans lastPlans, Command command) {
        this.weir = weir;
        this.lastPlans = lastPlans;
        this.command = command;
    }

    /** Lists where the key has usage or a ban, and says under which policies it could not be looked for. */
    Object underAllPolicies() {
        String typed = command.require("key");
        List<PolicySettings> policies = weir.settings.active().settings.policies();
        // A login may have counted "Alice" as "alice", which must not hide what the other policies have on "alice".
        Map<PolicyCaller, CallerLook> byCaller = new LinkedHashMap<>();
        String spelling = null;
        for (String other : spellings(typed)) {
            policies.stream()
                    .flatMap(policy -> looks(policy, Readings.of(policy, other)))
                    .forEach(look -> byCaller.putIfAbsent(PolicyCaller.of(look.asked()), look));
            spelling = spelling == null && byCaller.values().stream().anyMatch(CallerLook::isSeen) ? other : spelling;
        }
        Collection<CallerLook> looks = byCaller.values();
        List<CallerLook> found = looks.stream()
                .filter(CallerLook::isSeen)
                .sorted(Comparator.comparing(look -> !look.isRefused()))
                .toList();
        return Json.object(
                "callers",
                found.stream().map(CallerLook::view).toList(),
                "spelling",
                requireNonNullElse(spelling, typed),
                "complete",
                weir.engine.backend().health().isUp() && looks.stream().allMatch(CallerLook::isKnown),
                "unchecked",
                policies.stream()
                        .filter(policy ->
                                policy.definition().mode() != Policy.Mode.OFF && !wasChecked(policy, typed, found))
                        .map(policy -> Json.object(
                                "policy",
                                policy.definition().name(),
                                "key",
                                policy.definition().key()))
                        .toList());
    }

    /** As typed, and then as it may have been meant. */
    private static List<String> spellings(String typed) {
        return Stream.of(typed, Text.tidy(typed), Text.lower(Text.tidy(typed)))
                .distinct()
                .toList();
    }

    /**
     * A user's name says nothing of that user's department or address. Text that is found nowhere may be a name or a
     * key.
     */
    private static boolean wasChecked(PolicySettings policy, String typed, List<CallerLook> found) {
        Set<String> kinds = Readings.isAddress(typed)
                ? Set.of("ip")
                : found.stream().map(look -> look.label().split("=", 2)[0]).collect(Collectors.toSet());
        List<KeyTerm> first = policy.definition().key().alternatives().get(0);
        return found.stream().anyMatch(look -> look.settings().equals(policy))
                || (first.size() == 1 && kinds.contains(first.get(0).kind()))
                || (kinds.isEmpty()
                        && first.size() == 1
                        && (first.get(0).source() == KeySource.USER
                                || first.get(0).source().isChosenByClient()));
    }

    /**
     * The callers that a request names under one policy. A key can be read in several ways, and then those count that
     * the policy has seen. If it has seen none, all the likely ones do, so that a ban ahead of time cannot miss.
     */
    List<Readings.Reading> callers(CompiledPolicy policy) {
        List<Readings.Reading> named = named(policy);
        named.forEach(reading -> requireNoRange(policy, reading.caller()));
        return named;
    }

    /** No request is counted under a range, except the one that its IPv6 address is cut to. */
    private static void requireNoRange(CompiledPolicy policy, CallerId caller) {
        IpAddress start = caller.kind().equals("ip") && caller.value().contains("/")
                ? IpAddress.parse(caller.value().replaceFirst("/\\d+$", ""))
                : null;
        if (start != null && !start.asKey(policy.definition.key().ipv6Prefix()).equals(caller.value())) {
            throw new IllegalArgumentException(
                    Text.quote(caller.value())
                            + " is a range, and each address is a caller of its own. To shut a range out, write it in the policy's block setting.");
        }
    }

    private List<Readings.Reading> named(CompiledPolicy policy) {
        PolicySettings settings = settingsOf(policy);
        if (!command.get("id").isBlank()) {
            return List.of(new Readings.Reading(CallerId.parse(command.get("id"))));
        }
        String typed = command.require("key");
        if (!command.get("kind").isBlank()) {
            return List.of(new Readings.Reading(policy.identify(Key.of(command.get("kind"), typed))));
        }
        KeyExpression key = policy.definition.key();
        if (Readings.isGlobal(settings)) {
            return List.of(new Readings.Reading(CallerId.GLOBAL));
        }
        for (String spelling : spellings(typed)) {
            // The Java API counts plain text as the first source's, even where no request could be.
            List<Readings.Reading> readings = new ArrayList<>(Readings.of(settings, spelling));
            CallerId inJava = key.identify(key.first(), spelling);
            if (readings.stream().noneMatch(reading -> reading.caller().equals(inJava))) {
                readings.add(new Readings.Reading(inJava));
            }
            readings.removeIf(reading -> !look(settings, reading).isSeen());
            if (!readings.isEmpty()) {
                return readings;
            }
        }
        return unseen(settings, typed);
    }

    private static List<Readings.Reading> unseen(PolicySettings policy, String typed) {
        List<Readings.Reading> readings = Readings.of(policy, Text.tidy(typed));
        KeyExpression key = policy.definition().key();
        if (readings.isEmpty()) {
            throw new IllegalArgumentException(
                    "policy " + Text.quote(policy.definition().name()) + " counts by " + key
                            + ", and no request is counted as " + Text.quote(typed) + ". Name each part, as in "
                            + Text.quote(key.alternatives().get(0).stream()
                                    .map(term -> term.kind() + "=…")
                                    .collect(joining("+"))));
        }
        String kind = key.first().kind();
        if (key.first().source() == KeySource.RESOLVER
                && !key.equals(KeyExpression.VERBATIM)
                && !typed.contains("=")
                && !Readings.isAddress(typed)) {
            // What was typed is mostly what the resolver reads, such as an API key, and a ban on that would hold for
            // nobody.
            throw new IllegalArgumentException(
                    "this policy counts by " + kind + ", and has counted none of that name. An API key is no " + kind
                            + ". For one who has yet to call, write " + kind + "=<name>.");
        }
        // A header or an attribute can hold an address. A user's name or a department hardly does.
        boolean mayHoldAddress = Readings.isAddress(typed)
                && !List.of("user", "department").contains(key.first().kind());
        return readings.subList(0, mayHoldAddress ? readings.size() : 1);
    }

    Object view(CompiledPolicy policy, List<Readings.Reading> callers) {
        List<CallerLook> looks = looks(settingsOf(policy), callers).toList();
        return Json.object(
                "callers", looks.stream().map(CallerLook::view).toList(),
                "complete", looks.stream().allMatch(CallerLook::isKnown));
    }

    private PolicySettings settingsOf(CompiledPolicy policy) {
        return weir.settings.active().settings.policies().stream()
                .filter(settings -> settings.definition().id().equals(policy.id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the settings have just changed; try again"));
    }

    private Stream<CallerLook> looks(PolicySettings policy, List<Readings.Reading> readings) {
        return readings.stream().map(reading -> look(policy, reading));
    }

    private CallerLook look(PolicySettings settings, Readings.Reading reading) {
        CompiledPolicy policy = weir.engine.policy(settings.definition().id());
        boolean varies = policy.ratesVary();
        Optional<LastPlans.Terms> terms = !command.get("plan").isBlank()
                ? Optional.of(new LastPlans.Terms(command.get("plan"), ""))
                : varies ? lastPlans.inTheFleet(new PolicyCaller(policy.id, reading.caller())) : Optional.empty();
        PermitRequest asked = PermitRequest.of(
                policy,
                reading.caller(),
                terms.map(LastPlans.Terms::plan).orElse(null),
                terms.map(LastPlans.Terms::ownRates)
                        .filter(rates -> !rates.isEmpty())
                        .orElse(null),
                policy.cost);
        CallResult result;
        try {
            result = weir.engine.peek(asked);
        } catch (RateLimiterUnavailableException e) {
            result = null;
        }
        return new CallerLook(settings, asked, reading.label(), result, !varies || terms.isPresent());
    }
}
