package dev.weir.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.client.LimitedHttpClient;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.Settlements;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The Java API: turns names and keys into requests for the engine. */
public final class EngineLimiter implements RateLimiter {
    private static final Duration AS_LONG_AS_IT_TAKES = Durations.ofMicros(Bounds.LONGEST_WAIT_MICROS);

    private final Engine engine;
    private final Runnable onClose;

    public EngineLimiter(Engine engine, Runnable onClose) {
        this.engine = engine;
        this.onClose = onClose;
    }

    private PermitRequest permitRequest(String name, String key) {
        CompiledPolicy policy = engine.policy(name);
        return PermitRequest.of(policy, policy.identify(requireNonNull(key)), null, policy.cost);
    }

    private PermitRequest permitRequest(String name, Key key) {
        CompiledPolicy policy = engine.policy(name);
        return PermitRequest.of(
                policy,
                policy.identify(key),
                key.plan().orElse(null),
                key.rates().orElse(null),
                policy.cost);
    }

    private static PermitRequest costing(long cost, PermitRequest permitRequest) {
        return permitRequest.withCost(Bounds.count("the cost", cost));
    }

    @Override
    public Decision tryAcquire(String name, String key) {
        return decide(permitRequest(name, key));
    }

    @Override
    public Decision tryAcquire(String name, String key, long cost) {
        return decide(costing(cost, permitRequest(name, key)));
    }

    @Override
    public Decision tryAcquire(String name, Key key) {
        return decide(permitRequest(name, key));
    }

    @Override
    public Decision tryAcquire(String name, Key key, long cost) {
        return decide(costing(cost, permitRequest(name, key)));
    }

    private Decision decide(PermitRequest permitRequest) {
        return permitRequest.policy.off ? CallResult.UNLIMITED : engine.decide(permitRequest);
    }

    @Override
    public Decision tryAcquire(Map<String, Key> keysByPolicy) {
        Map<String, PermitRequest> byPolicy = new LinkedHashMap<>();
        keysByPolicy.forEach((name, key) -> {
            PermitRequest permitRequest = permitRequest(name, key);
            if (!permitRequest.policy.off && byPolicy.put(permitRequest.policy.id, permitRequest) != null) {
                throw new IllegalArgumentException("policy " + Text.quote(name) + " is named twice");
            }
        });
        return byPolicy.isEmpty()
                ? CallResult.UNLIMITED
                : engine.decide(byPolicy.values().toArray(PermitRequest[]::new));
    }

    @Override
    public Decision acquire(String name, String key) throws InterruptedException {
        PermitRequest permitRequest = permitRequest(name, key);
        return await(permitRequest, requireNonNullElse(permitRequest.policy.definition.maxWait(), AS_LONG_AS_IT_TAKES));
    }

    @Override
    public Decision acquire(String name, String key, long cost, Duration maxWait) throws InterruptedException {
        return await(costing(cost, permitRequest(name, key)), maxWait);
    }

    @Override
    public Decision acquire(String name, Key key, long cost, Duration maxWait) throws InterruptedException {
        return await(costing(cost, permitRequest(name, key)), maxWait);
    }

    private Decision await(PermitRequest permitRequest, Duration maxWait) throws InterruptedException {
        requireNotNegative(maxWait);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return permitRequest.policy.off
                ? CallResult.UNLIMITED
                : engine.await(new PermitRequest[] {permitRequest}, policy -> maxWait);
    }

    @Override
    public CompletionStage<Decision> acquireAsync(String name, Key key, long cost, Duration maxWait) {
        PermitRequest permitRequest = costing(cost, permitRequest(name, key));
        requireNotNegative(maxWait);
        return permitRequest.policy.off
                ? completedFuture(CallResult.UNLIMITED)
                : engine.decideAsync(permitRequest, maxWait);
    }

    private static void requireNotNegative(Duration maxWait) {
        if (maxWait.isNegative()) {
            throw new IllegalArgumentException("a wait must not be negative");
        }
    }

    @Override
    public Decision peek(String name, String key) {
        return peek(permitRequest(name, key));
    }

    @Override
    public Decision peek(String name, Key key) {
        return peek(permitRequest(name, key));
    }

    private Decision peek(PermitRequest permitRequest) {
        return permitRequest.policy.off ? CallResult.UNLIMITED : engine.peek(permitRequest);
    }

    @Override
    public void refund(Decision decision) {
        engine.settlements.await(engine.settlements.refund(CallResult.of(decision)));
    }

    @Override
    public void settle(Decision decision, int status) {
        engine.settlements.await(engine.settlements.settle(CallResult.of(decision), status));
    }

    @Override
    public void settleCost(Decision decision, long cost) {
        CallResult result = CallResult.of(decision);
        CompletableFuture<?> settled = completedFuture(true);
        try {
            Bounds.count("the true cost", cost);
            if (Stream.of(result.policyResults)
                    .anyMatch(charge -> charge.permitRequest.policy.definition.algorithm() == Algorithm.REDISSON)) {
                throw new IllegalArgumentException("the redisson algorithm takes no true cost; sliding-window does");
            }
            settled = Settlements.forEachCharge(result, charge -> engine.settlements.settleCost(charge, cost));
        } finally {
            engine.settlements.await(CompletableFuture.allOf(settled, engine.settlements.release(result)));
        }
    }

    @Override
    public void release(Decision decision) {
        engine.settlements.await(engine.settlements.release(CallResult.of(decision)));
    }

    @Override
    public void reset(String name, String key) {
        CompiledPolicy policy = engine.policy(name);
        engine.reset(policy, policy.identify(requireNonNull(key)));
    }

    @Override
    public void reset(String name, Key key) {
        CompiledPolicy policy = engine.policy(name);
        // Reading its own rates tells the policy which counters the caller has.
        engine.reset(policy, permitRequest(name, key).caller);
    }

    @Override
    public void ban(String name, String key, Duration length) {
        CompiledPolicy policy = engine.policy(name);
        engine.ban(policy, policy.identify(requireNonNull(key)), length);
    }

    @Override
    public void ban(String name, Key key, Duration length) {
        CompiledPolicy policy = engine.policy(name);
        engine.ban(policy, policy.identify(key), length);
    }

    @Override
    public HttpClient limit(HttpClient client) {
        return new LimitedHttpClient(engine, requireNonNull(client));
    }

    @Override
    public void close() {
        onClose.run();
    }
}
