package dev.weir.http.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.TrueCosts;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PolicyCaller;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.support.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Settles a request's calls when its response is complete: their status, their true cost, and last their slots. */
final class Ending {
    private final HttpExchange exchange;
    private final Engine engine;
    /** An attribute or header has the cost of the whole request, however many charges one policy made for it. */
    private final Set<PolicyCaller> costed = ConcurrentHashMap.newKeySet();

    Ending(HttpExchange exchange) {
        this.exchange = exchange;
        this.engine = exchange.weir.engine;
    }

    /** Unless {@code isLastChance}, a true cost that is not there yet may still come. */
    CompletableFuture<?> settle(List<CallResult> calls, int status, boolean isLastChance) {
        List<CompletableFuture<?>> steps = new ArrayList<>();
        for (CallResult call : calls) {
            steps.add(engine.settlements.settleStatus(call, status));
            for (PolicyResult charge : call.policyResults) {
                CostSource source = charge.permitRequest.policy.definition.settleFrom();
                if (source != null && source.kind() != CostSource.Kind.RESULT && charge.awaitsCost()) {
                    trueCost(charge, source, isLastChance && status < 300)
                            .ifPresent(cost -> steps.add(engine.settlements.settleCost(charge, cost)));
                }
            }
        }
        calls.forEach(call -> steps.add(engine.settlements.release(call)));
        return Futures.all(steps);
    }

    private OptionalLong trueCost(PolicyResult charge, CostSource source, boolean expected) {
        PolicyCaller caller = PolicyCaller.of(charge.permitRequest);
        OptionalLong cost = TrueCosts.check(charge.permitRequest.policy, read(source), expected, engine.warnings());
        return cost.isPresent() && !costed.add(caller) ? OptionalLong.of(0) : cost;
    }

    private @Nullable Object read(CostSource source) {
        try {
            return source.kind() == CostSource.Kind.ATTRIBUTE
                    ? exchange.attribute(source.name())
                    : exchange.responseHeader(source.name());
        } catch (RuntimeException e) {
            // The slots must still be released.
            return e;
        }
    }
}
