package dev.weir.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.Quota;
import dev.weir.internal.policy.Tally;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Puts claims to a store and reports what it decided. The Java API, the filter and the interceptor all end here. */
public final class Engine {
    private final Backend backend;
    private final Reporter reporter;
    private final WaitingRoom waitingRoom;
    private volatile Installed installed = new Installed(List.of(), Map.of());

    /** {@code byName} has each policy under its name and under its id. */
    private record Installed(List<ActivePolicy> all, Map<String, ActivePolicy> byName) {}

    public Engine(Backend backend, List<RateLimitListener> listeners) {
        this(backend, listeners, false);
    }

    private Engine(Backend backend, List<RateLimitListener> listeners, boolean metered) {
        this.backend = backend;
        this.reporter = new Reporter(listeners, metered);
        this.waitingRoom = new WaitingRoom(backend);
        if (!listeners.isEmpty()) {
            backend.health().watch(reporter);
        }
    }

    /** The engine of a deployed application, which has metrics and a log. */
    public static Engine metered(Backend backend, List<RateLimitListener> listeners) {
        return new Engine(backend, listeners, true);
    }

    /** Replaces the policies, keeping their usage and tallies. */
    public synchronized void install(Collection<PolicyDefinition> definitions) {
        List<ActivePolicy> all = new ArrayList<>();
        Map<String, ActivePolicy> byName = new HashMap<>();
        for (PolicyDefinition definition : definitions) {
            ActivePolicy before = installed.byName.get(definition.id());
            ActivePolicy policy = before != null && before.definition.equals(definition)
                    ? before
                    : new ActivePolicy(definition, before == null ? new Tally() : before.tally, backend);
            // Interned, because callers pass literals, which then match without being read.
            if (byName.put(policy.id.intern(), policy) != null) {
                throw new IllegalArgumentException("two policies are named " + Text.quote(policy.name())
                        + "; names are compared ignoring case and punctuation");
            }
            byName.put(policy.name().intern(), policy);
            all.add(policy);
        }
        installed = new Installed(List.copyOf(all), byName);
    }

    public List<ActivePolicy> policies() {
        return installed.all;
    }

    public ActivePolicy policy(String name) {
        ActivePolicy policy = installed.byName.get(name);
        return policy != null ? policy : policySpeltOtherwise(name);
    }

    private ActivePolicy policySpeltOtherwise(String name) {
        ActivePolicy policy = installed.byName.get(Text.canonical(name));
        if (policy == null) {
            throw new IllegalArgumentException("there is no policy " + Text.quote(name)
                    + Text.suggestion(
                            name, policies().stream().map(ActivePolicy::name).toList()));
        }
        return policy;
    }

    public Backend backend() {
        return backend;
    }

    /** Has one watcher told of every refused claim, on the deciding thread. */
    public void watchRefusals(Consumer<Claim> watcher) {
        reporter.watchRefusals(watcher);
    }

    /** Decides at once for one caller on the policy's own rates. */
    Decision decide(ActivePolicy policy, String key, long cost) {
        Quota sole = policy.soleQuota;
        Grant grant = sole != null && cost > 0 ? backend.tryGrant(policy, sole, key, cost) : null;
        if (grant == null) {
            return decideUnlessOff(policy.claim(policy.identify(key), null, cost));
        }
        reporter.reportGrant(policy, key, grant);
        return grant;
    }

    Decision decideUnlessOff(Claim claim) {
        return claim.policy.off ? Outcome.UNLIMITED : decide(claim);
    }

    /** Decides at once. The claims are of different policies, none of which is off. */
    public Outcome decide(Claim... claims) {
        try {
            return reporter.report(backend.decide(claims, true));
        } catch (RateLimiterUnavailableException e) {
            throw countUnavailable(claims, e);
        }
    }

    Outcome decide(Claim[] claims, Function<ActivePolicy, Duration> patience) throws InterruptedException {
        try {
            return reporter.report(waitingRoom.decide(claims, patience));
        } catch (RateLimiterUnavailableException e) {
            throw countUnavailable(claims, e);
        }
    }

    /** Decides for a request thread: it waits if {@code max-wait} says so, and an interrupt ends only the wait. */
    public Outcome admit(Claim[] claims) {
        for (Claim claim : claims) {
            if (!maxWait(claim.policy).isZero()) {
                try {
                    return decide(claims, Engine::maxWait);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    break;
                }
            }
        }
        return decide(claims);
    }

    private static Duration maxWait(ActivePolicy policy) {
        return requireNonNullElse(policy.definition.maxWait(), Duration.ZERO);
    }

    private static RateLimiterUnavailableException countUnavailable(Claim[] claims, RateLimiterUnavailableException e) {
        for (Claim claim : claims) {
            if (claim.policy.onStoreFailure() == Policy.OnStoreFailure.DENY) {
                claim.policy.tally.of(Tally.Answer.UNAVAILABLE).increment();
            }
        }
        return e;
    }

    public Outcome peek(Claim claim) {
        return backend.decide(new Claim[] {claim.withoutBan()}, false);
    }

    public void ban(ActivePolicy policy, CallerId caller, Duration length) {
        if (policy.definition.algorithm() == Algorithm.REDISSON) {
            throw new IllegalArgumentException("the redisson algorithm takes no bans");
        }
        backend.ban(policy, caller, Durations.micros(Bounds.span("a ban", length)));
        if (!length.isZero()) {
            reporter.onBanned(policy.name(), caller.toString(), length);
        }
    }
}
