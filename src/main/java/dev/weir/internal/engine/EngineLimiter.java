package dev.weir.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Decision;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Verdict;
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
        ActivePolicy policy = engine.policy(name);
        return engine.decide(policy, key, policy.cost);
    }

    @Override
    public Decision tryAcquire(String name, String key, long cost) {
        return engine.decide(engine.policy(name), key, checked(cost));
    }

    @Override
    public Decision tryAcquire(String name, Key key) {
        ActivePolicy policy = engine.policy(name);
        return engine.decideUnlessOff(policy.claim(key, policy.cost));
    }

    @Override
    public Decision tryAcquire(String name, Key key, long cost) {
        return engine.decideUnlessOff(engine.policy(name).claim(key, checked(cost)));
    }

    @Override
    public Decision tryAcquire(Map<String, Key> keysByPolicy) {
        Map<String, Claim> claims = new LinkedHashMap<>();
        keysByPolicy.forEach((name, key) -> {
            ActivePolicy policy = engine.policy(name);
            if (!policy.off && claims.put(policy.id, policy.claim(key, policy.cost)) != null) {
                throw new IllegalArgumentException("policy " + Text.quote(name) + " is named twice");
            }
        });
        return claims.isEmpty()
                ? Outcome.UNLIMITED
                : engine.decide(claims.values().toArray(Claim[]::new));
    }

    @Override
    public Decision acquire(String name, String key) throws InterruptedException {
        ActivePolicy policy = engine.policy(name);
        return await(
                claim(policy, key, policy.cost), requireNonNullElse(policy.definition.maxWait(), AS_LONG_AS_IT_TAKES));
    }

    @Override
    public Decision acquire(String name, String key, long cost, Duration maxWait) throws InterruptedException {
        return await(claim(engine.policy(name), key, checked(cost)), maxWait);
    }

    @Override
    public Decision acquire(String name, Key key, long cost, Duration maxWait) throws InterruptedException {
        return await(engine.policy(name).claim(key, checked(cost)), maxWait);
    }

    private Decision await(Claim claim, Duration maxWait) throws InterruptedException {
        if (maxWait.isNegative()) {
            throw new IllegalArgumentException("a wait must not be negative");
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return claim.policy.off ? Outcome.UNLIMITED : engine.decide(new Claim[] {claim}, policy -> maxWait);
    }

    @Override
    public Decision peek(String name, String key) {
        ActivePolicy policy = engine.policy(name);
        return peek(claim(policy, key, policy.cost));
    }

    @Override
    public Decision peek(String name, Key key) {
        ActivePolicy policy = engine.policy(name);
        return peek(policy.claim(key, policy.cost));
    }

    private Decision peek(Claim claim) {
        return claim.policy.off ? Outcome.UNLIMITED : engine.peek(claim);
    }

    @Override
    public void refund(Decision decision) {
        for (Verdict verdict : Outcome.of(decision).verdicts) {
            verdict.refund();
        }
    }

    @Override
    public void settle(Decision decision, int status) {
        Outcome.of(decision).settle(status);
    }

    @Override
    public void reset(String name, String key) {
        ActivePolicy policy = engine.policy(name);
        engine.backend().reset(policy, policy.identify(key));
    }

    @Override
    public void reset(String name, Key key) {
        ActivePolicy policy = engine.policy(name);
        engine.backend().reset(policy, policy.definition.key().identify(key));
    }

    @Override
    public void ban(String name, String key, Duration length) {
        ActivePolicy policy = engine.policy(name);
        engine.ban(policy, policy.identify(key), length);
    }

    @Override
    public void ban(String name, Key key, Duration length) {
        ActivePolicy policy = engine.policy(name);
        engine.ban(policy, policy.definition.key().identify(key), length);
    }

    @Override
    public void close() {
        onClose.run();
    }

    private static Claim claim(ActivePolicy policy, String key, long cost) {
        return policy.claim(policy.identify(key), null, cost);
    }

    private static long checked(long cost) {
        return Bounds.count("the cost", cost);
    }
}
