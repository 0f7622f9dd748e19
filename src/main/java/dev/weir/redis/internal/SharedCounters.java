package dev.weir.redis.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The counters in Redis, over one link. A call's claims go in one operation where Redis allows it. Across Cluster
 * slots, and for {@code redisson} claims, they go in turns, and a later refusal gives back what earlier turns took.
 */
final class SharedCounters {
    final RedisConnection connection;

    private final RedisKeys keys;
    private final Supplier<Batcher> newBatcher;
    private final AtomicReferenceArray<@Nullable Batcher> batchers;
    private final RedissonAlgorithm redisson;
    private final Backend store;
    private final long timeoutNanos;
    /** Where the latest failure happened, so that the probe tries that node of a Cluster. */
    private volatile String troubledStem;

    SharedCounters(
            RedisConnection connection,
            RedisKeys keys,
            Supplier<Batcher> newBatcher,
            Backend store,
            long timeoutNanos) {
        this.connection = connection;
        this.keys = keys;
        this.newBatcher = newBatcher;
        this.batchers = new AtomicReferenceArray<>(connection.cluster ? RedisKeys.SLOTS : 1);
        this.redisson = new RedissonAlgorithm(connection);
        this.store = store;
        this.timeoutNanos = timeoutNanos;
        this.troubledStem = keys.overridesStem();
    }

    String troubledStem() {
        return troubledStem;
    }

    PolicyResult[] decide(PermitRequest[] permitRequests, boolean spend, long deadlineNanos) throws RedisFailure {
        boolean together = !connection.cluster || permitRequests.length == 1;
        for (PermitRequest permitRequest : permitRequests) {
            together &= !RedissonAlgorithm.decides(permitRequest);
        }
        return together
                ? runScript(permitRequests, spend, deadlineNanos)
                : decideInTurns(permitRequests, spend, deadlineNanos);
    }

    private PolicyResult[] runScript(PermitRequest[] permitRequests, boolean spend, long deadlineNanos)
            throws RedisFailure {
        List<Operation.Part> parts = new ArrayList<>(permitRequests.length);
        for (PermitRequest permitRequest : permitRequests) {
            CompiledPolicy policy = permitRequest.policy;
            int flags =
                    (policy.provisional ? Operation.Part.PROVISIONAL : 0) | (policy.shadow ? Operation.Part.SHADOW : 0);
            parts.add(new Operation.Part(
                    stem(permitRequest),
                    flags,
                    permitRequest.cost,
                    permitRequest.mayBan ? policy.banMicros : 0,
                    Arrays.asList(permitRequest.rates),
                    List.of()));
        }
        Operation operation = new Operation(spend ? Operation.Kind.SPEND : Operation.Kind.LOOK, parts, deadlineNanos);
        ScriptReply reply =
                run(spend && permitRequests.length == 1 ? operation.mergeableAs(permitRequests[0]) : operation);
        PolicyResult[] policyResults = new PolicyResult[permitRequests.length];
        for (int i = 0; i < permitRequests.length; i++) {
            policyResults[i] = reply.next(permitRequests[i], store);
        }
        return policyResults;
    }

    private PolicyResult[] decideInTurns(PermitRequest[] permitRequests, boolean spend, long deadlineNanos)
            throws RedisFailure {
        Map<PermitRequest, PolicyResult> policyResults = new HashMap<>();
        boolean admitted = spend;
        try {
            for (List<PermitRequest> turn : turns(permitRequests)) {
                PermitRequest first = turn.get(0);
                // After a refusal the rest are still looked at, or the wait would not be true.
                PolicyResult[] found = RedissonAlgorithm.decides(first)
                        ? new PolicyResult[] {redisson.decide(first, stem(first), admitted, deadlineNanos, store)}
                        : runScript(turn.toArray(PermitRequest[]::new), admitted, deadlineNanos);
                for (PolicyResult policyResult : found) {
                    policyResults.put(policyResult.permitRequest, policyResult);
                    admitted &= !policyResult.refuses();
                }
            }
        } catch (RedisFailure e) {
            admitted = false;
            throw e;
        } finally {
            if (!admitted) {
                policyResults.replaceAll((permitRequest, policyResult) ->
                        policyResult.charged() ? giveBack(policyResult, deadlineNanos) : policyResult);
            }
        }
        return Stream.of(permitRequests).map(policyResults::get).toArray(PolicyResult[]::new);
    }

    /** Scripted claims first, a slot at a time, and the shared counters of them last, where a give-back harms most. */
    private Collection<List<PermitRequest>> turns(PermitRequest[] permitRequests) {
        Map<Object, List<PermitRequest>> turns = new LinkedHashMap<>();
        Stream.of(permitRequests)
                .sorted(Comparator.comparing(RedissonAlgorithm::decides)
                        .thenComparing(permitRequest -> permitRequest.policy.shadow)
                        .thenComparing(permitRequest -> permitRequest.caller.equals(CallerId.GLOBAL)))
                .forEach(permitRequest -> turns.computeIfAbsent(
                                RedissonAlgorithm.decides(permitRequest) ? permitRequest : slot(stem(permitRequest)),
                                unused -> new ArrayList<>())
                        .add(permitRequest));
        return turns.values();
    }

    private PolicyResult giveBack(PolicyResult policyResult, long waitUntilNanos) {
        try {
            settle(policyResult, true, policyResult.permitRequest.policy.provisional, waitUntilNanos);
        } catch (RedisFailure e) {
            // It goes on without the caller. If it is lost, the charge lapses in time: too strict, never too lax.
        }
        return policyResult.givenBack();
    }

    void settle(PolicyResult policyResult, boolean refund, boolean close, long waitUntilNanos) throws RedisFailure {
        PermitRequest permitRequest = policyResult.permitRequest;
        if (RedissonAlgorithm.decides(permitRequest)) {
            redisson.release(policyResult, stem(permitRequest), waitUntilNanos);
            return;
        }
        int flags = (refund ? Operation.Part.REFUND : 0) | (close ? Operation.Part.CLOSE : 0);
        Operation.Part part = new Operation.Part(
                stem(permitRequest),
                flags,
                permitRequest.cost,
                0,
                List.of(permitRequest.rates),
                List.of(policyResult.rateResults));
        run(new Operation(Operation.Kind.SETTLE, List.of(part), System.nanoTime() + timeoutNanos, waitUntilNanos));
    }

    void reset(CompiledPolicy policy, CallerId caller, long deadlineNanos) throws RedisFailure {
        String stem = keys.stem(policy, caller);
        List<CompiledRate> rates = policy.ratesOfAllPlans();
        if (!rates.isEmpty() && RedissonAlgorithm.counts(rates.get(0))) {
            redisson.reset(rates.get(0), stem, deadlineNanos);
        } else {
            run(new Operation(
                    Operation.Kind.RESET, List.of(new Operation.Part(stem, 0, 0, 0, rates, List.of())), deadlineNanos));
        }
    }

    void ban(CompiledPolicy policy, CallerId caller, long micros, long deadlineNanos) throws RedisFailure {
        Operation.Part part = new Operation.Part(keys.stem(policy, caller), 0, 0, micros, List.of(), List.of());
        run(new Operation(Operation.Kind.BAN, List.of(part), deadlineNanos));
    }

    private ScriptReply run(Operation operation) throws RedisFailure {
        String stem = operation.parts.get(0).stem();
        int slot = slot(stem);
        if (batchers.get(slot) == null) {
            batchers.compareAndSet(slot, null, newBatcher.get());
        }
        try {
            return requireNonNull(batchers.get(slot)).run(operation);
        } catch (RedisFailure e) {
            troubledStem = stem;
            throw e;
        }
    }

    private String stem(PermitRequest permitRequest) {
        return keys.stem(permitRequest.policy, permitRequest.caller);
    }

    private int slot(String stem) {
        return connection.cluster ? keys.slot(stem) : 0;
    }
}
