package dev.weir.caller.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.KeyResolver;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy with the means to tell, from a call, who is asking and on which plan. */
public final class Rule {
    private static final CallerId PREFLIGHT = new CallerId("", "preflight");
    private static final Set<KeySource> OF_USER =
            Set.of(KeySource.USER, KeySource.CLAIM, KeySource.ROLE, KeySource.BASIC, KeySource.RESOLVER);
    private static final Set<KeySource> NOT_ONES_OWN =
            Set.of(KeySource.PARAM, KeySource.ARG, KeySource.BASIC, KeySource.PATH, KeySource.ROUTE);

    public final CompiledPolicy policy;

    /** Whether it runs a resolver of the application's, which may block. */
    public final boolean runsResolver;

    /** Whether it needs to know who has signed in. */
    public final boolean readsUser;

    public final boolean readsArguments;

    private final KeyReader key;
    private final @Nullable KeyReader plan;
    private final @Nullable KeyReader ownRates;
    private final Predicate<Call> isExempt;
    private final Predicate<Call> isBlocked;
    private final CallerSettings.UnknownCaller unknownCaller;
    private final MissingKeys missingKeys;
    private final PolicyRoutes routes;

    public Rule(CompiledPolicy policy, CallerSettings settings, Map<String, KeyResolver> resolvers, Warnings warnings) {
        Function<KeyExpression, KeyReader> readers =
                expression -> new KeyReader(expression, resolvers, settings.routes(), policy.name(), warnings);
        this.policy = policy;
        this.runsResolver = Stream.concat(policy.definition.key().terms(), settings.terms())
                .anyMatch(term -> term.source() == KeySource.RESOLVER);
        this.readsUser = Stream.concat(policy.definition.key().terms(), settings.terms())
                        .anyMatch(term -> OF_USER.contains(term.source()))
                || settings.exempt().namesUsers()
                || settings.block().namesUsers();
        this.readsArguments = Stream.concat(policy.definition.key().terms(), settings.terms())
                .anyMatch(term -> term.source() == KeySource.ARG);
        this.key = readers.apply(policy.definition.key());
        this.plan = settings.plan() == null ? null : readers.apply(settings.plan());
        this.ownRates = settings.limitsFrom() == null ? null : readers.apply(settings.limitsFrom());
        if (ownRates != null) {
            policy.ownRates.areGiven = true;
        }
        this.isExempt = settings.exempt().matcher(readers);
        this.isBlocked = settings.block().matcher(readers);
        this.unknownCaller = settings.unknownCaller();
        this.missingKeys = new MissingKeys(policy, warnings);
        this.routes = settings.routes();
    }

    /** What a call costs where its call site does not say. */
    public long costOf(Call call) {
        return routes.costOf(call, policy.cost);
    }

    /** The item of the policy's {@code paths} that a request meets. */
    public String patternOf(Call call) {
        return routes.patternOf(call);
    }

    /**
     * What a request asks of the policy before the application's filters have all run. Null also if they may change its
     * key.
     */
    public @Nullable PermitRequest permitRequestAhead(Call call) {
        KeyExpression expression = policy.definition.key();
        if (expression.reads(KeySource.RESOLVER)
                || (expression.reads(KeySource.HEADER) && !expression.reads(KeySource.PARAM))) {
            List<Miss> misses = new ArrayList<>();
            call.noteMisses(policy.name(), misses);
            if (key.identify(call, false) == null || !misses.isEmpty()) {
                return null;
            }
        }
        return permitRequest(call, () -> costOf(call), false);
    }

    /**
     * What the call asks of the policy; null if the policy does not apply to it. Throws if it may not go ahead at all.
     */
    public @Nullable PermitRequest permitRequest(Call call, LongSupplier cost, boolean preflight) {
        if (policy.off) {
            return null;
        }
        try {
            if (isBlocked.test(call)) {
                throw forbidden("This caller is blocked.");
            }
            CallerId caller = isExempt.test(call) ? null : identify(call, preflight);
            return caller == null
                    ? null
                    : permitRequest(
                            call, preflight ? CallerId.join(List.of(caller, PREFLIGHT)) : caller, cost.getAsLong());
        } catch (BadCallException | RateLimiterUnavailableException e) {
            if (policy.shadow) {
                return null;
            }
            throw e;
        }
    }

    private PermitRequest permitRequest(Call call, CallerId caller, long cost) {
        return PermitRequest.of(
                policy,
                caller,
                plan == null ? null : plan.value(call),
                ownRates == null ? null : ownRates.value(call),
                cost);
    }

    /**
     * A look at the requester's own usage; null if this policy has none to show. A global key counts others too, a
     * parameter can name anyone, and a route would be that of this look.
     */
    public @Nullable PermitRequest ownRequest(Call call) {
        if (policy.off
                || policy.shadow
                || policy.definition.key().terms().anyMatch(term -> NOT_ONES_OWN.contains(term.source()))
                || isExempt.test(call)) {
            return null;
        }
        CallerId caller = key.identify(call, false);
        return caller == null || caller.equals(CallerId.GLOBAL) ? null : permitRequest(call, caller, 0);
    }

    /** A browser sends no credentials with a preflight, so one is counted by address where others are denied. */
    private @Nullable CallerId identify(Call call, boolean preflight) {
        boolean denies = unknownCaller == CallerSettings.UnknownCaller.DENY && !preflight;
        CallerId found = key.identify(call, denies);
        if (found != null) {
            missingKeys.found();
            return found;
        }
        // A request without HTTP Basic tries no password, which is no sign of a mistake.
        if (!preflight && !policy.definition.key().alwaysNeeds(KeySource.BASIC)) {
            missingKeys.missed();
        }
        if (unknownCaller == CallerSettings.UnknownCaller.ADDRESS
                || (preflight && unknownCaller == CallerSettings.UnknownCaller.DENY)) {
            return new CallerId("ip", call.address().orElseGet(missingKeys::noAddress));
        }
        if (call.isOutsideRequest()) {
            missingKeys.outsideRequest();
        }
        if (denies) {
            throw forbidden("The caller could not be identified.");
        }
        return null;
    }

    private BadCallException forbidden(String why) {
        policy.metrics.count(policy.shadow ? PolicyMetrics.Outcome.SHADOW_REFUSED : PolicyMetrics.Outcome.REFUSED);
        return new BadCallException(403, why);
    }

    /** Whom a call counts for, also if it is exempt or blocked. */
    public CallerId callerOf(Call call) {
        CallerId found = key.identify(call, false);
        return found != null ? found : new CallerId("ip", call.address().orElse("unknown"));
    }
}
