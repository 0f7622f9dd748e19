package dev.weir.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.PermitRequest;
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
    private record Installed(List<CompiledPolicy> all, Map<String, CompiledPolicy> byName) {}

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
        List<CompiledPolicy> all = new ArrayList<>();
        Map<String, CompiledPolicy> byName = new HashMap<>();
        for (PolicyDefinition definition : definitions) {
            CompiledPolicy before = installed.byName.get(definition.id());
            CompiledPolicy policy = before != null && before.definition.equals(definition)
                    ? before
                    : new CompiledPolicy(definition, before == null ? new PolicyMetrics() : before.metrics, backend);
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

    public List<CompiledPolicy> policies() {
        return installed.all;
    }

    public CompiledPolicy policy(String name) {
        CompiledPolicy policy = installed.byName.get(name);
        return policy != null ? policy : policySpeltOtherwise(name);
    }

    private CompiledPolicy policySpeltOtherwise(String name) {
        CompiledPolicy policy = installed.byName.get(Text.canonical(name));
        if (policy == null) {
            throw new IllegalArgumentException("there is no policy " + Text.quote(name)
                    + Text.suggestion(
                            name, policies().stream().map(CompiledPolicy::name).toList()));
        }
        return policy;
    }

    public Backend backend() {
        return backend;
    }

    /** Has one watcher told of every refused claim, on the deciding thread. */
    public void watchRefusals(Consumer<PermitRequest> watcher) {
        reporter.watchRefusals(watcher);
    }

    /** Decides at once for one caller on the policy's own rates. */
    Decision decide(CompiledPolicy policy, String key, long cost) {
        CompiledRate sole = policy.soleQuota;
        Grant grant = sole != null && cost > 0 ? backend.tryGrant(policy, sole, key, cost) : null;
        if (grant == null) {
            return decideUnlessOff(policy.permitRequest(policy.identify(key), null, cost));
        }
        reporter.reportGrant(policy, key, grant);
        return grant;
    }

    Decision decideUnlessOff(PermitRequest permitRequest) {
        return permitRequest.policy.off ? CallResult.UNLIMITED : decide(permitRequest);
    }

    /** Decides at once. The claims are of different policies, none of which is off. */
    public CallResult decide(PermitRequest... permitRequests) {
        try {
            return reporter.report(backend.decide(permitRequests, true));
        } catch (RateLimiterUnavailableException e) {
            throw countUnavailable(permitRequests, e);
        }
    }

    CallResult decide(PermitRequest[] permitRequests, Function<CompiledPolicy, Duration> patience)
            throws InterruptedException {
        try {
            return reporter.report(waitingRoom.decide(permitRequests, patience));
        } catch (RateLimiterUnavailableException e) {
            throw countUnavailable(permitRequests, e);
        }
    }

    /** Decides for a request thread: it waits if {@code max-wait} says so, and an interrupt ends only the wait. */
    public CallResult admit(PermitRequest[] permitRequests) {
        for (PermitRequest permitRequest : permitRequests) {
            if (!maxWait(permitRequest.policy).isZero()) {
                try {
                    return decide(permitRequests, Engine::maxWait);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    break;
                }
            }
        }
        return decide(permitRequests);
    }

    private static Duration maxWait(CompiledPolicy policy) {
        return requireNonNullElse(policy.definition.maxWait(), Duration.ZERO);
    }

    private static RateLimiterUnavailableException countUnavailable(
            PermitRequest[] permitRequests, RateLimiterUnavailableException e) {
        for (PermitRequest permitRequest : permitRequests) {
            if (permitRequest.policy.onStoreFailure() == Policy.OnStoreFailure.DENY) {
                permitRequest
                        .policy
                        .metrics
                        .of(PolicyMetrics.Outcome.UNAVAILABLE)
                        .increment();
            }
        }
        return e;
    }

    public CallResult peek(PermitRequest permitRequest) {
        return backend.decide(new PermitRequest[] {permitRequest.withoutBan()}, false);
    }

    public void ban(CompiledPolicy policy, CallerId caller, Duration length) {
        if (policy.definition.algorithm() == Algorithm.REDISSON) {
            throw new IllegalArgumentException("the redisson algorithm takes no bans");
        }
        backend.ban(policy, caller, Durations.micros(Bounds.span("a ban", length)));
        if (!length.isZero()) {
            reporter.onBanned(policy.name(), caller.toString(), length);
        }
    }
}
