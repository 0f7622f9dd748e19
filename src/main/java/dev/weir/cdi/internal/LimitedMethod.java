package dev.weir.cdi.internal;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.rest.internal.RestStatus;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Exchange;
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
        Weir weir = Application.weir();
        CallResult decision;
        try {
            decision = admit(weir, arguments);
        } catch (RateLimitExceededException | RateLimiterUnavailableException | BadCallException e) {
            if (returnsStage) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
        return decision.awaitsStatus() ? callAndSettle(weir.engine, decision, body) : body.call();
    }

    private CallResult admit(Weir weir, @Nullable Object[] arguments) {
        ActiveSettings active = weir.settings.active();
        Exchange exchange = Exchange.CURRENT.get();
        Call call = new Call(exchange == null ? Request.NONE : exchange, arguments, active.addresses);
        List<PermitRequest> permitRequests = new ArrayList<>(charges.size());
        List<PolicyResult> toppedUp = new ArrayList<>();
        for (Charge charge : charges) {
            Rule rule = active.rule(charge.policyId);
            PermitRequest permitRequest = rule.permitRequest(call, () -> charge.cost.of(call, rule.policy), false);
            PolicyResult prepaid =
                    permitRequest == null || exchange == null ? null : exchange.takePrepaid(permitRequest);
            if (permitRequest != null && prepaid == null) {
                permitRequests.add(permitRequest);
            } else if (permitRequest != null && prepaid != null && permitRequest.cost > prepaid.permitRequest.cost) {
                permitRequests.add(
                        permitRequest.neverFits()
                                ? permitRequest
                                : permitRequest.withCost(permitRequest.cost - prepaid.permitRequest.cost));
                toppedUp.add(prepaid);
            }
        }
        if (permitRequests.isEmpty()) {
            return CallResult.UNLIMITED;
        }
        CallResult decision = weir.engine.admit(permitRequests.toArray(PermitRequest[]::new));
        if (!decision.allowed()) {
            // The filter's part of the cost goes back too, because a refusal spends nothing.
            weir.engine.awaitSettled(weir.engine.refund(CallResult.partOf(toppedUp)));
            throw new RateLimitExceededException(decision);
        }
        if (exchange != null) {
            exchange.admitted(decision);
        }
        return decision;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
    private static @Nullable Object callAndSettle(Engine engine, CallResult decision, Callable<@Nullable Object> body)
            throws Exception {
        Object result;
        try {
            result = body.call();
        } catch (Exception | Error e) {
            engine.awaitSettled(engine.settle(decision, RestStatus.ofFailure(e)));
            throw e;
        }
        if (result instanceof CompletionStage<?> stage) {
            // The thread that completes the stage may be an event loop, so it does not wait.
            stage.whenComplete((value, failure) -> engine.settle(
                    decision, failure == null ? RestStatus.ofResult(value) : RestStatus.ofFailure(failure)));
        } else {
            engine.awaitSettled(engine.settle(decision, RestStatus.ofResult(result)));
        }
        return result;
    }
}
