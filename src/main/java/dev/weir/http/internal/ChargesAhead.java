package dev.weir.http.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.BasicName;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Charges one request ahead of Weir's filter, under the policies with no {@code stage} whose key is known before
 * sign-in. A sign-in filter answers a wrong password by itself, so Weir's filter never sees it.
 *
 * <p>Such a request is charged at the first of three moments: on arrival, where {@link EarlyAnswers} says so; just
 * before a framework checks its password; or when it has been answered. If it reaches the filter after all, the filter
 * takes the charge over. A request takes one step at a time, so this needs no lock.
 */
public final class ChargesAhead {
    private final HttpExchange exchange;
    private final EarlyAnswers known;
    private final @Nullable String peerOnArrival;
    private final Supplier<List<Rule>> findRules;
    private @Nullable List<Rule> rules;

    /** The policies that have had their say, and the charges among those that the filter has yet to take over. */
    private final Set<Rule> decided = new HashSet<>(0);

    private final List<PolicyResult> charges = new ArrayList<>(0);
    private final Set<String> refunded = new HashSet<>(0);
    private boolean hasReachedFilter;

    /** {@code findRules} is called only if the request turns out to need them. */
    public ChargesAhead(HttpExchange exchange, EarlyAnswers known, Supplier<List<Rule>> findRules) {
        this.exchange = exchange;
        this.known = known;
        this.peerOnArrival = exchange.peer();
        this.findRules = findRules;
    }

    public List<Rule> rules() {
        if (rules == null) {
            rules = findRules.get();
        }
        return rules;
    }

    private Call newCall() {
        return Call.ahead(exchange, exchange.active.addresses);
    }

    public CompletableFuture<CallResult> decideOnArrival() {
        if (known.isEmpty()) {
            return completedFuture(CallResult.UNLIMITED);
        }
        Call call = newCall();
        return decide(call, rule -> known.hasRoute(rule, call) || (known.hasAnyRunOut(rule) && hasRunOut(rule, call)));
    }

    private boolean hasRunOut(Rule rule, Call call) {
        try {
            PermitRequest asked = ask(rule, call);
            return asked != null && known.hasRunOut(asked);
        } catch (BadCallException leftToTheFilter) {
            return false;
        }
    }

    /** HTTP Basic comes with every call of an API, where a plain limit keeps its place among the others. */
    CompletableFuture<CallResult> decideBeforePassword() {
        boolean withBasic = BasicName.isSentWith(exchange);
        decided.removeIf(rule -> refunded.remove(rule.policy.id));
        return decide(newCall(), rule -> !withBasic || guardsGuesses(rule));
    }

    private static boolean guardsGuesses(Rule rule) {
        return rule.policy.banMicros > 0 || !rule.policy.definition.refundOn().isEmpty();
    }

    private CompletableFuture<CallResult> decide(Call call, Predicate<Rule> isDue) {
        return exchange.reading(rules(), () -> askThoseDue(call, isDue))
                .thenCompose(due -> exchange.admit(due, true))
                .thenApply(result -> {
                    if (result.allowed()) {
                        Collections.addAll(charges, result.policyResults);
                    }
                    return result;
                });
    }

    private List<PermitRequest> askThoseDue(Call call, Predicate<Rule> isDue) {
        List<PermitRequest> due = new ArrayList<>();
        for (Rule rule : rules()) {
            PermitRequest asked = !decided.contains(rule) && isDue.test(rule) ? ask(rule, call) : null;
            if (asked != null) {
                decided.add(rule);
                due.add(asked);
            }
        }
        return due;
    }

    /** A slot is left to the filter, because nothing tells Weir when a request that the container answers has ended. */
    private @Nullable PermitRequest ask(Rule rule, Call call) {
        boolean isAddressUnknown = !hasReachedFilter && peerOnArrival != null && known.isProxy(peerOnArrival);
        if (isAddressUnknown && rule.policy.definition.key().reads(KeySource.IP)) {
            return null;
        }
        PermitRequest asked = rule.permitRequestAhead(call);
        return asked == null
                        || asked.rates.length == 0
                        || (isAddressUnknown && asked.caller.kind().equals("ip"))
                ? null
                : asked.withoutSlot();
    }

    /** A right password has had this policy refunded, so another in the same request is charged afresh. */
    void reopen(CompiledPolicy policy) {
        refunded.add(policy.id);
    }

    /** Call it when the request has passed the application's filters. */
    public void reachFilter() {
        if (!hasReachedFilter
                && peerOnArrival != null
                && !peerOnArrival.equals(exchange.peer())
                && !exchange.active.addresses.trusts(peerOnArrival)) {
            known.addProxy(peerOnArrival);
        }
        hasReachedFilter = true;
    }

    /**
     * What the filter must still ask of a policy. A charge that was made ahead stands if it is the same, and is undone
     * if the application's filters have changed the caller.
     */
    @Nullable
    PermitRequest rest(Rule rule, @Nullable PermitRequest asked) {
        decided.add(rule);
        PolicyResult paid = charges.stream()
                .filter(charge -> charge.permitRequest.policy.id.equals(rule.policy.id))
                .findFirst()
                .orElse(null);
        if (paid == null) {
            return asked;
        }
        if (asked != null
                && paid.permitRequest.caller.equals(asked.caller)
                && paid.permitRequest.cost == asked.cost
                && Arrays.equals(paid.permitRequest.rates, asked.rates)) {
            return asked.takesSlot() ? asked.topUp(0) : null;
        }
        charges.remove(paid);
        exchange.undo(CallResult.partOf(List.of(paid)));
        return asked;
    }

    /** A request is all or nothing with the filter's other policies. After that, its charges are the filter's. */
    void stageDecided(boolean allowed) {
        if (!allowed) {
            exchange.undo(CallResult.partOf(charges));
        }
        if (!allowed || hasReachedFilter) {
            charges.clear();
        }
    }

    public boolean hasReachedFilter() {
        return hasReachedFilter;
    }

    /** Charges a request that was answered before it reached the filter, unless that has been done. */
    public CompletableFuture<?> countAnswered() {
        Call call = newCall();
        charges.forEach(charge -> noteIfRunOut(CallResult.partOf(List.of(charge))));
        CompletableFuture<?> counted = completedFuture(true);
        for (Rule rule : rules()) {
            if (decided.add(rule)) {
                counted = counted.thenCompose(done -> count(rule, call));
            }
        }
        return counted;
    }

    private CompletableFuture<Boolean> count(Rule rule, Call call) {
        return Futures.attempt(() -> exchange.reading(List.of(rule), () -> Optional.ofNullable(ask(rule, call))))
                .thenCompose(asked -> {
                    if (asked.isEmpty()) {
                        warnIfAddressIsUnknown(rule);
                        return completedFuture(true);
                    }
                    if (guardsGuesses(rule)) {
                        known.addRoute(rule, call);
                    }
                    return exchange.admit(List.of(asked.get()), false).thenApply(result -> {
                        noteIfRunOut(result);
                        return true;
                    });
                })
                .exceptionallyCompose(failure -> {
                    if (Rejection.causing(failure) == null) {
                        return failedFuture(failure);
                    }
                    // It is too late to refuse this request, and the next of its kind must not get as far.
                    known.addRoute(rule, call);
                    return completedFuture(true);
                });
    }

    /** One call early, because the client may have its answer, and send the next, before that is counted. */
    private void noteIfRunOut(CallResult result) {
        PermitRequest asked = result.policyResults[0].permitRequest;
        if (!asked.policy.shadow && result.remaining() < 2 * asked.cost) {
            known.addRunOut(asked, result.resetAfter());
        }
    }

    private void warnIfAddressIsUnknown(Rule rule) {
        if (peerOnArrival != null
                && known.isProxy(peerOnArrival)
                && rule.policy.definition.key().reads(KeySource.IP)) {
            exchange.weir
                    .engine
                    .warnings()
                    .add(
                            rule.policy.id + " address ahead",
                            () -> "policy " + Text.quote(rule.policy.name())
                                    + " does not count the requests that your filters answer,"
                                    + " such as wrong passwords, because a filter supplies the client's address. Set ratelimit.trusted-proxies="
                                    + peerOnArrival + ", so that Weir can tell it sooner.");
        }
    }
}
