package dev.weir.redis.internal;

import dev.weir.Policy;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.ThrottledLog;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The Redis store, a step at a time: the refusal cache, the breaker, the counters in Redis, the fallback. */
public final class RedisBackend implements Backend {
    private static final int WARM_UP_CALLS = 3;
    /** For calls that no request waits on. */
    private static final long PATIENT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final StoreHealth health = new StoreHealth("redis");
    private final long timeoutNanos;
    private final RefusalCache refusals;
    private final Fallback fallback;
    private final SharedOverrides overrides;
    private final Breaker breaker;
    private final ThrottledLog missingPermissions = new ThrottledLog();

    private interface Step {
        void run(SharedCounters counters, long deadlineNanos) throws RedisFailure;
    }

    public RedisBackend(Connector connector, StoreOptions options) {
        this(connector, options, Script.Library.load());
    }

    RedisBackend(Connector connector, StoreOptions options, Script.Library scripts) {
        RedisKeys keys = new RedisKeys(options.namespace());
        RedisClock clock = new RedisClock();
        this.timeoutNanos = options.timeout().toNanos();
        this.refusals = new RefusalCache(options.refusalCache());
        this.fallback = new Fallback(options.maxLocalKeys(), health);
        this.overrides = new SharedOverrides(scripts.overrides(), keys);
        Supplier<SharedCounters> connect = () -> {
            RedisConnection connection = connector.open(options.timeout());
            return new SharedCounters(
                    connection,
                    keys,
                    () -> new Batcher(connection, scripts.decide(), clock, health),
                    this,
                    timeoutNanos);
        };
        this.breaker = new Breaker(connect, scripts.probe(), clock, health, timeoutNanos);
        breaker.start(refusals::dropExpired);
        warmUp();
    }

    /** Loads the script and the classes of a decision now, so that the first real one does not miss its deadline. */
    private void warmUp() {
        Engine engine = new Engine(this, List.of());
        engine.install(List.of(
                Policy.named("weir warm-up").rate("1/s, 1/month").build().definition()));
        PermitRequest[] look = {engine.policies().get(0).permitRequest(CallerId.GLOBAL, null, 1)};
        SharedCounters counters = breaker.counters();
        try {
            for (int i = 0; counters != null && i < WARM_UP_CALLS; i++) {
                counters.decide(look, false, System.nanoTime() + Math.max(timeoutNanos, PATIENT_NANOS));
            }
        } catch (RedisFailure e) {
            // The first real decision will find out, and report it.
        }
    }

    @Override
    public Ledger ledger(String policyId, String usualKind) {
        return fallback.local.ledger(policyId, usualKind);
    }

    @Override
    public CallResult decide(PermitRequest[] permitRequests, boolean spend) {
        long asked = System.nanoTime();
        CallResult repeated = spend ? refusals.find(permitRequests, asked) : null;
        return repeated != null ? repeated : ask(permitRequests, spend, asked);
    }

    private CallResult ask(PermitRequest[] permitRequests, boolean spend, long asked) {
        SharedCounters counters = breaker.counters();
        if (counters != null) {
            try {
                int version = refusals.version(permitRequests);
                CallResult result = CallResult.of(counters.decide(permitRequests, spend, asked + timeoutNanos), false);
                if (spend && !result.allowed()) {
                    refusals.remember(permitRequests, result, asked, version);
                }
                return result;
            } catch (RedisFailure e) {
                breaker.failed(e, asked, counters.connection.cluster);
            }
        }
        return fallback.decide(permitRequests, spend);
    }

    @Override
    public void settle(PolicyResult policyResult, boolean refund, boolean close) {
        try {
            change(
                    policyResult.permitRequest.policy,
                    policyResult.permitRequest.caller,
                    (counters, deadline) -> counters.settle(policyResult, refund, close, deadline));
        } catch (RateLimiterUnavailableException e) {
            // A lost refund leaves a charge that lapses in time. It must not fail the request that earned it.
        }
    }

    @Override
    public void reset(CompiledPolicy policy, CallerId caller) {
        fallback.local.reset(policy, caller);
        change(policy, caller, (counters, deadline) -> counters.reset(policy, caller, deadline));
    }

    @Override
    public void ban(CompiledPolicy policy, CallerId caller, long micros) {
        if (micros == 0) {
            fallback.local.ban(policy, caller, 0);
        }
        change(policy, caller, (counters, deadline) -> counters.ban(policy, caller, micros, deadline));
    }

    @Override
    public Map<String, LiveOverride> overrides() {
        SharedCounters counters = breaker.counters();
        if (counters != null) {
            try {
                return overrides.read(counters.connection, System.nanoTime() + Math.max(timeoutNanos, PATIENT_NANOS));
            } catch (RedisFailure e) {
                // No request needs these, so failing to read them is no reason to stop sharing limits.
                breaker.doubt();
                if (RedisFailure.says(e, "can't run") || RedisFailure.says(e, "permissions")) {
                    missingPermissions.warn("Redis does not let Weir read live overrides: " + e.getMessage(), null);
                }
            }
        }
        throw fallback.unavailable();
    }

    @Override
    public void override(String policyId, @Nullable LiveOverride override) {
        run((counters, deadline) -> overrides.write(counters.connection, policyId, override, deadline));
    }

    private void change(CompiledPolicy policy, CallerId caller, Step step) {
        try {
            run(step);
        } finally {
            refusals.forget(policy, caller);
        }
    }

    private void run(Step step) {
        SharedCounters counters = breaker.counters();
        long fromNanos = System.nanoTime();
        if (counters != null) {
            try {
                step.run(counters, fromNanos + timeoutNanos);
                return;
            } catch (RedisFailure e) {
                breaker.failed(e, fromNanos, counters.connection.cluster);
            }
        }
        throw fallback.unavailable();
    }

    @Override
    public StoreHealth health() {
        return health;
    }

    public void close() {
        breaker.close();
    }
}
