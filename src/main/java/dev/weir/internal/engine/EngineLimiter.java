package dev.weir.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Decision;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** The Java API: turns names and keys into claims for the engine. */
public final class EngineLimiter implements RateLimiter {
    private static final Duration AS_LONG_AS_IT_TAKES = Durations.ofMicros(Bounds.LONGEST_WAIT_MICROS);

    private final Engine engine;
    private final Runnable onClose;

    public EngineLimiter(Engine engine, Runnable onClose) {
        this.engine = engine;
        this.onClose = onClose;
    }

    @Override
    public Decision tryAcquire(String name, String key) {
        CompiledPolicy policy = engine.policy(name);
        return engine.decide(policy, key, policy.cost);
    }

    @Override
    public Decision tryAcquire(String name, String key, long cost) {
        return engine.decide(engine.policy(name), key, checked(cost));
    }

    @Override
    public Decision tryAcquire(String name, Key key) {
        CompiledPolicy policy = engine.policy(name);
        return engine.decideUnlessOff(policy.permitRequest(key, policy.cost));
    }

    @Override
    public Decision tryAcquire(String name, Key key, long cost) {
        return engine.decideUnlessOff(engine.policy(name).permitRequest(key, checked(cost)));
    }

    @Override
    public Decision tryAcquire(Map<String, Key> keysByPolicy) {
        Map<String, PermitRequest> permitRequests = new LinkedHashMap<>();
        keysByPolicy.forEach((name, key) -> {
            CompiledPolicy policy = engine.policy(name);
            if (!policy.off && permitRequests.put(policy.id, policy.permitRequest(key, policy.cost)) != null) {
                throw new IllegalArgumentException("policy " + Text.quote(name) + " is named twice");
            }
        });
        return permitRequests.isEmpty()
                ? CallResult.UNLIMITED
                : engine.decide(permitRequests.values().toArray(PermitRequest[]::new));
    }

    @Override
    public Decision acquire(String name, String key) throws InterruptedException {
        CompiledPolicy policy = engine.policy(name);
        return await(
                permitRequest(policy, key, policy.cost),
                requireNonNullElse(policy.definition.maxWait(), AS_LONG_AS_IT_TAKES));
    }

    @Override
    public Decision acquire(String name, String key, long cost, Duration maxWait) throws InterruptedException {
        return await(permitRequest(engine.policy(name), key, checked(cost)), maxWait);
    }

    @Override
    public Decision acquire(String name, Key key, long cost, Duration maxWait) throws InterruptedException {
        return await(engine.policy(name).permitRequest(key, checked(cost)), maxWait);
    }

    private Decision await(PermitRequest permitRequest, Duration maxWait) throws InterruptedException {
        if (maxWait.isNegative()) {
            throw new IllegalArgumentException("a wait must not be negative");
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return permitRequest.policy.off
                ? CallResult.UNLIMITED
                : engine.decide(new PermitRequest[] {permitRequest}, policy -> maxWait);
    }

    @Override
    public Decision peek(String name, String key) {
        CompiledPolicy policy = engine.policy(name);
        return peek(permitRequest(policy, key, policy.cost));
    }

    @Override
    public Decision peek(String name, Key key) {
        CompiledPolicy policy = engine.policy(name);
        return peek(policy.permitRequest(key, policy.cost));
    }

    private Decision peek(PermitRequest permitRequest) {
        return permitRequest.policy.off ? CallResult.UNLIMITED : engine.peek(permitRequest);
    }

    @Override
    public void refund(Decision decision) {
        for (PolicyResult policyResult : CallResult.of(decision).policyResults) {
            policyResult.refund();
        }
    }

    @Override
    public void settle(Decision decision, int status) {
        CallResult.of(decision).settle(status);
    }

    @Override
    public void reset(String name, String key) {
        CompiledPolicy policy = engine.policy(name);
        engine.backend().reset(policy, policy.identify(key));
    }

    @Override
    public void reset(String name, Key key) {
        CompiledPolicy policy = engine.policy(name);
        engine.backend().reset(policy, policy.definition.key().identify(key));
    }

    @Override
    public void ban(String name, String key, Duration length) {
        CompiledPolicy policy = engine.policy(name);
        engine.ban(policy, policy.identify(key), length);
    }

    @Override
    public void ban(String name, Key key, Duration length) {
        CompiledPolicy policy = engine.policy(name);
        engine.ban(policy, policy.definition.key().identify(key), length);
    }

    @Override
    public void close() {
        onClose.run();
    }

    private static PermitRequest permitRequest(CompiledPolicy policy, String key, long cost) {
        return policy.permitRequest(policy.identify(key), null, cost);
    }

    private static long checked(long cost) {
        return Bounds.count("the cost", cost);
    }
}
