package dev.weir.cdi.internal;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Verdict;
import dev.weir.rest.internal.RestStatus;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Snapshot;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The limits of one method, and what happens around a call of it. */
record LimitedMethod(List<Charge> charges, boolean returnsStage) {
    record Charge(String policyId, CallCost cost) {}

    @SuppressWarnings("FutureReturnValueIgnored") // The future is the method's result.
    @Nullable
    Object call(@Nullable Object[] arguments, Callable<@Nullable Object> body) throws Exception {
        Outcome outcome;
        try {
            outcome = admit(arguments);
        } catch (RateLimitExceededException | RateLimiterUnavailableException | BadCallException e) {
            if (returnsStage) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
        return outcome.awaitsStatus() ? callAndSettle(outcome, body) : body.call();
    }

    private Outcome admit(@Nullable Object[] arguments) {
        Weir weir = Weir.current();
        Snapshot snapshot = weir.settings.snapshot();
        Exchange exchange = Exchange.CURRENT.get();
        Call call = new Call(exchange == null ? Request.NONE : exchange, arguments, snapshot.addresses);
        List<Claim> claims = new ArrayList<>(charges.size());
        List<Verdict> toppedUp = new ArrayList<>();
        for (Charge charge : charges) {
            Rule rule = snapshot.rule(charge.policyId);
            Claim claim = rule.claim(call, () -> charge.cost.of(call, rule.policy), false);
            Verdict prepaid = claim == null || exchange == null ? null : exchange.takePrepaid(claim);
            if (claim != null && prepaid == null) {
                claims.add(claim);
            } else if (claim != null && prepaid != null && claim.cost > prepaid.claim.cost) {
                claims.add(claim.neverFits() ? claim : claim.withCost(claim.cost - prepaid.claim.cost));
                toppedUp.add(prepaid);
            }
        }
        if (claims.isEmpty()) {
            return Outcome.UNLIMITED;
        }
        Outcome outcome = weir.engine.admit(claims.toArray(Claim[]::new));
        if (!outcome.allowed()) {
            // The filter's part of the cost goes back too, because a refusal spends nothing.
            toppedUp.forEach(Verdict::refund);
            throw new RateLimitExceededException(outcome);
        }
        if (exchange != null) {
            exchange.admitted(outcome);
        }
        return outcome;
    }

    private static @Nullable Object callAndSettle(Outcome outcome, Callable<@Nullable Object> body) throws Exception {
        Object result;
        try {
            result = body.call();
        } catch (Exception | Error e) {
            outcome.settle(RestStatus.ofFailure(e));
            throw e;
        }
        if (result instanceof CompletionStage<?> stage) {
            stage.whenComplete((value, failure) ->
                    outcome.settle(failure == null ? RestStatus.ofResult(value) : RestStatus.ofFailure(failure)));
        } else {
            outcome.settle(RestStatus.ofResult(result));
        }
        return result;
    }
}
