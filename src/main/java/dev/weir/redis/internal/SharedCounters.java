package dev.weir.redis.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.Quota;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Verdict;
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
    final Link link;

    private final RedisKeys keys;
    private final Supplier<Batcher> newBatcher;
    private final AtomicReferenceArray<@Nullable Batcher> batchers;
    private final RedissonAlgorithm redisson;
    private final Backend store;
    private final long timeoutNanos;
    /** Where the latest failure happened, so that the probe tries that node of a Cluster. */
    private volatile String troubledStem;

    SharedCounters(Link link, RedisKeys keys, Supplier<Batcher> newBatcher, Backend store, long timeoutNanos) {
        this.link = link;
        this.keys = keys;
        this.newBatcher = newBatcher;
        this.batchers = new AtomicReferenceArray<>(link.cluster ? RedisKeys.SLOTS : 1);
        this.redisson = new RedissonAlgorithm(link);
        this.store = store;
        this.timeoutNanos = timeoutNanos;
        this.troubledStem = keys.overridesStem();
    }

    String troubledStem() {
        return troubledStem;
    }

    Verdict[] decide(Claim[] claims, boolean spend, long deadlineNanos) throws RedisFailure {
        boolean together = !link.cluster || claims.length == 1;
        for (Claim claim : claims) {
            together &= !RedissonAlgorithm.decides(claim);
        }
        return together ? runScript(claims, spend, deadlineNanos) : decideInTurns(claims, spend, deadlineNanos);
    }

    private Verdict[] runScript(Claim[] claims, boolean spend, long deadlineNanos) throws RedisFailure {
        List<Operation.Part> parts = new ArrayList<>(claims.length);
        for (Claim claim : claims) {
            ActivePolicy policy = claim.policy;
            int flags =
                    (policy.provisional ? Operation.Part.PROVISIONAL : 0) | (policy.shadow ? Operation.Part.SHADOW : 0);
            parts.add(new Operation.Part(
                    stem(claim),
                    flags,
                    claim.cost,
                    claim.mayBan ? policy.banMicros : 0,
                    Arrays.asList(claim.quotas),
                    List.of()));
        }
        Operation operation = new Operation(spend ? Operation.Kind.SPEND : Operation.Kind.LOOK, parts, deadlineNanos);
        ScriptReply reply = run(spend && claims.length == 1 ? operation.mergeableAs(claims[0]) : operation);
        Verdict[] verdicts = new Verdict[claims.length];
        for (int i = 0; i < claims.length; i++) {
            verdicts[i] = reply.next(claims[i], store);
        }
        return verdicts;
    }

    private Verdict[] decideInTurns(Claim[] claims, boolean spend, long deadlineNanos) throws RedisFailure {
        Map<Claim, Verdict> verdicts = new HashMap<>();
        boolean admitted = spend;
        try {
            for (List<Claim> turn : turns(claims)) {
                Claim first = turn.get(0);
                // After a refusal the rest are still looked at, or the wait would not be true.
                Verdict[] found = RedissonAlgorithm.decides(first)
                        ? new Verdict[] {redisson.decide(first, stem(first), admitted, deadlineNanos, store)}
                        : runScript(turn.toArray(Claim[]::new), admitted, deadlineNanos);
                for (Verdict verdict : found) {
                    verdicts.put(verdict.claim, verdict);
                    admitted &= !verdict.refuses();
                }
            }
        } catch (RedisFailure e) {
            admitted = false;
            throw e;
        } finally {
            if (!admitted) {
                verdicts.replaceAll((claim, verdict) -> verdict.charged() ? giveBack(verdict, deadlineNanos) : verdict);
            }
        }
        return Stream.of(claims).map(verdicts::get).toArray(Verdict[]::new);
    }

    /** Scripted claims first, a slot at a time, and the shared counters of them last, where a give-back harms most. */
    private Collection<List<Claim>> turns(Claim[] claims) {
        Map<Object, List<Claim>> turns = new LinkedHashMap<>();
        Stream.of(claims)
                .sorted(Comparator.comparing(RedissonAlgorithm::decides)
                        .thenComparing(claim -> claim.policy.shadow)
                        .thenComparing(claim -> claim.caller.equals(CallerId.GLOBAL)))
                .forEach(claim -> turns.computeIfAbsent(
                                RedissonAlgorithm.decides(claim) ? claim : slot(stem(claim)),
                                unused -> new ArrayList<>())
                        .add(claim));
        return turns.values();
    }

    private Verdict giveBack(Verdict verdict, long waitUntilNanos) {
        try {
            settle(verdict, true, verdict.claim.policy.provisional, waitUntilNanos);
        } catch (RedisFailure e) {
            // It goes on without the caller. If it is lost, the charge lapses in time: too strict, never too lax.
        }
        return verdict.givenBack();
    }

    void settle(Verdict verdict, boolean refund, boolean close, long waitUntilNanos) throws RedisFailure {
        Claim claim = verdict.claim;
        if (RedissonAlgorithm.decides(claim)) {
            redisson.release(verdict, stem(claim), waitUntilNanos);
            return;
        }
        int flags = (refund ? Operation.Part.REFUND : 0) | (close ? Operation.Part.CLOSE : 0);
        Operation.Part part =
                new Operation.Part(stem(claim), flags, claim.cost, 0, List.of(claim.quotas), List.of(verdict.readings));
        run(new Operation(Operation.Kind.SETTLE, List.of(part), System.nanoTime() + timeoutNanos, waitUntilNanos));
    }

    void reset(ActivePolicy policy, CallerId caller, long deadlineNanos) throws RedisFailure {
        String stem = keys.stem(policy, caller);
        List<Quota> quotas = policy.quotasOfAllPlans();
        if (!quotas.isEmpty() && RedissonAlgorithm.counts(quotas.get(0))) {
            redisson.reset(quotas.get(0), stem, deadlineNanos);
        } else {
            run(new Operation(
                    Operation.Kind.RESET,
                    List.of(new Operation.Part(stem, 0, 0, 0, quotas, List.of())),
                    deadlineNanos));
        }
    }

    void ban(ActivePolicy policy, CallerId caller, long micros, long deadlineNanos) throws RedisFailure {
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

    private String stem(Claim claim) {
        return keys.stem(claim.policy, claim.caller);
    }

    private int slot(String stem) {
        return link.cluster ? keys.slot(stem) : 0;
    }
}
