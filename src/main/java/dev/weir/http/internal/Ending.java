package dev.weir.http.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.TrueCosts;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.support.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles a request's calls when its response is complete: their status, their true cost, and last their slots. */
final class Ending {
    private final HttpExchange exchange;
    private final Engine engine;
    /** An attribute or header has the cost of the whole request, however many charges one policy made for it. */
    private final Set<PolicyCaller> costed = ConcurrentHashMap.newKeySet();

    /** The costs that were set on Weir's wrapper of the request, and the charges that ended without theirs. */
    private final Map<String, @Nullable Object> noted = new HashMap<>();

    private final List<PolicyResult> estimated = new ArrayList<>();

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
                    steps.add(settleCost(charge, read(charge, source, isLastChance), isLastChance && status < 300));
                }
            }
        }
        calls.forEach(call -> steps.add(engine.settlements.release(call)));
        return Futures.all(steps);
    }

    /** Whether a call has ended with its estimate, for want of an attribute that may still be set. */
    static boolean awaitsAttribute(CallResult call) {
        return Stream.of(call.policyResults).anyMatch(charge -> {
            CostSource source = charge.permitRequest.policy.definition.settleFrom();
            return source != null && source.kind() == CostSource.Kind.ATTRIBUTE && charge.awaitsCost();
        });
    }

    CompletableFuture<?> noteCost(String attribute, @Nullable Object cost) {
        List<PolicyResult> late;
        synchronized (this) {
            noted.put(attribute, cost);
            late = estimated.stream()
                    .filter(charge -> requireNonNull(charge.permitRequest.policy.definition.settleFrom())
                            .name()
                            .equals(attribute))
                    .toList();
        }
        return Futures.all(late.stream()
                .<CompletableFuture<?>>map(charge -> settleCost(charge, cost, false))
                .toList());
    }

    private CompletableFuture<?> settleCost(PolicyResult charge, @Nullable Object found, boolean expected) {
        OptionalLong cost = TrueCosts.check(charge.permitRequest.policy, found, expected, engine.warnings());
        return cost.isEmpty()
                ? completedFuture(true)
                : engine.settlements.settleCost(
                        charge, costed.add(PolicyCaller.of(charge.permitRequest)) ? cost.getAsLong() : 0);
    }

    private synchronized @Nullable Object read(PolicyResult charge, CostSource source, boolean isLastChance) {
        try {
            if (source.kind() != CostSource.Kind.ATTRIBUTE) {
                return exchange.responseHeader(source.name());
            }
            Object cost = exchange.attribute(source.name());
            cost = cost != null ? cost : noted.get(source.name());
            if (cost == null && isLastChance) {
                estimated.add(charge);
            }
            return cost;
        } catch (RuntimeException e) {
            // The slots must still be released.
            return e;
        }
    }
}
