package dev.weir.cdi.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import dev.weir.rest.internal.RestStatus;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Weir;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one method, and what happens around a call of it.
 *
 * @param answersLater whether it is handed the means to answer the request after it has returned
 */
record LimitedMethod(List<Charge> charges, boolean returnsStage, boolean answersLater) {
    private static final Request OUTSIDE_REQUEST =
            Resources.hasClass("jakarta.ejb.EJBContext") ? EjbCaller.INSTANCE : Request.NONE;
    /** No {@code refund-on} names it. */
    private static final int UNKNOWN_STATUS = 0;

    record Charge(String policyId, CallCost cost) {}

    @SuppressWarnings("FutureReturnValueIgnored") // The future is the method's result.
    @Nullable
    Object call(@Nullable Object[] arguments, Callable<@Nullable Object> body) throws Exception {
        Weir weir = Application.weir();
        Request request = requireNonNullElse(CurrentRequest.get(), OUTSIDE_REQUEST);
        CallResult decision;
        try {
            decision = admit(weir, request, arguments);
        } catch (RateLimitExceededException | RateLimiterUnavailableException | BadCallException e) {
            if (returnsStage) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
        return decision.awaitsStatus() ? callAndSettle(weir.engine, request, decision, body) : body.call();
    }

    private CallResult admit(Weir weir, Request request, @Nullable Object[] arguments) {
        ActiveSettings active = weir.settings.active();
        Exchange exchange = request instanceof Exchange known ? known : null;
        Call call = new Call(request, arguments, active.addresses);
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
    private @Nullable Object callAndSettle(
            Engine engine, Request request, CallResult decision, Callable<@Nullable Object> body) throws Exception {
        Object result;
        try {
            result = body.call();
        } catch (Exception | Error e) {
            engine.awaitSettled(engine.settle(decision, statusOfFailure(e, request)));
            throw e;
        }
        if (result instanceof CompletionStage<?> stage) {
            // The thread that completes the stage may be an event loop, so it does not wait.
            stage.whenComplete((value, failure) -> engine.settle(
                    decision, failure == null ? RestStatus.ofResult(value) : RestStatus.ofFailure(failure)));
        } else if (!answersLater) {
            engine.awaitSettled(engine.settle(decision, RestStatus.ofResult(result)));
        } else if (!(request instanceof Exchange exchange && exchange.settleWithResponse(decision))) {
            String policy = Text.quote(decision.policyResults[0].permitRequest.policy.name());
            engine.warnings()
                    .add(
                            "policy " + policy
                                    + " limits a method that answers later, on a thread where Weir cannot see the"
                                    + " response, so refund-on never applies. Give the policy paths in place of the annotation.");
            engine.settle(decision, UNKNOWN_STATUS);
        }
        return result;
    }

    /** A client must not turn a 200 that it has begun to get into a 500 by hanging up. */
    private static int statusOfFailure(Throwable thrown, Request request) {
        boolean ofWriting = thrown instanceof IOException || thrown.getCause() instanceof IOException;
        OptionalInt sent =
                ofWriting && request instanceof Exchange exchange ? exchange.sentStatus() : OptionalInt.empty();
        return sent.orElseGet(() -> RestStatus.ofFailure(thrown));
    }
}
