package dev.weir.method.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.ArgumentPath;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.CostSource;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one method, and what happens around a call of it.
 *
 * @param answersLater whether the status of the response is not known when it returns
 */
public record LimitedMethod(
        List<Charge> charges,
        boolean returnsStage,
        boolean answersLater,
        Framework framework,
        Map<CostSource, ArgumentPath> resultPaths) {

    record Charge(String policyId, CallCost cost) {}

    @SuppressWarnings("FutureReturnValueIgnored") // The future is the method's result.
    public @Nullable Object call(Weir weir, @Nullable Object[] arguments, Callable<@Nullable Object> body)
            throws Exception {

        Request request = requireNonNullElse(CurrentRequest.get(), framework.outsideRequest());
        MethodCall admitted;
        try {
            admitted = admit(weir, request, arguments);
        } catch (RateLimitExceededException | RateLimiterUnavailableException | BadCallException e) {
            if (returnsStage) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
        return admitted == null ? body.call() : admitted.run(body);
    }

    /** Throws if the call may not go ahead. Returns null if there will be nothing to settle. */
    private @Nullable MethodCall admit(Weir weir, Request request, @Nullable Object[] arguments) {
        Exchange exchange = request instanceof Exchange known ? known : null;
        List<PermitRequest> permitRequests = new ArrayList<>(charges.size());
        List<PolicyResult> prepaid = new ArrayList<>();
        List<PolicyResult> toppedUp = new ArrayList<>();
        List<Slot> shared = new ArrayList<>();
        for (PermitRequest whole : permitRequests(weir.settings.active(), request, arguments)) {
            Optional<Slot> slot = whole.takesSlot() ? MethodCall.shareSlot(whole, request) : Optional.empty();
            slot.ifPresent(shared::add);
            PermitRequest asked = slot.isPresent() ? whole.withoutSlot() : whole;
            PolicyResult paid = exchange == null ? null : exchange.takePrepaid(asked);
            if (paid == null) {
                permitRequests.add(asked);
                continue;
            }
            long rest = Math.max(0, asked.cost - paid.permitRequest.cost);
            if (rest > 0 || (asked.takesSlot() && !asked.policy.shadow)) {
                permitRequests.add(asked.topUp(asked.neverFits() ? asked.cost : rest));
                toppedUp.add(paid);
            }
            if (asked.policy.definition.settleFrom() != null) {
                prepaid.add(paid);
            }
        }
        CallResult decision = decide(weir.engine, permitRequests, toppedUp, shared);
        if (exchange != null) {
            exchange.admitted(decision);
        }
        return decision.needsSettling() || !prepaid.isEmpty() || !shared.isEmpty()
                ? new MethodCall(weir.engine, request, this, decision, prepaid, shared)
                : null;
    }

    private List<PermitRequest> permitRequests(ActiveSettings active, Request request, @Nullable Object[] arguments) {
        Call call = new Call(request, arguments, active.addresses);
        List<PermitRequest> permitRequests = new ArrayList<>(charges.size());
        for (Charge charge : charges) {
            Rule rule = active.rule(charge.policyId);
            PermitRequest asked = rule.permitRequest(call, () -> charge.cost.of(call, rule), false);
            if (asked != null) {
                permitRequests.add(asked);
            }
        }
        return permitRequests;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Leaving a slot never fails.
    private static CallResult decide(
            Engine engine, List<PermitRequest> permitRequests, List<PolicyResult> toppedUp, List<Slot> shared) {
        try {
            CallResult decision = permitRequests.isEmpty()
                    ? CallResult.UNLIMITED
                    : engine.admit(permitRequests.toArray(PermitRequest[]::new));
            if (!decision.allowed()) {
                // The filter's part of the cost goes back too, because a refusal spends nothing.
                engine.settlements.await(engine.settlements.giveBack(CallResult.partOf(toppedUp)));
                throw new RateLimitExceededException(decision);
            }
            return decision;
        } catch (RuntimeException e) {
            shared.forEach(engine.settlements::leave);
            throw e;
        }
    }

    /** What {@code settle-from} names in a result. If a getter throws, its exception, which is no cost. */
    @Nullable
    Object costIn(@Nullable Object result, CostSource source) {
        try {
            return resultPaths
                    .computeIfAbsent(
                            source, unused -> new ArgumentPath(source.name().isEmpty() ? "0" : "0." + source.name()))
                    .propertyOf(result);
        } catch (RuntimeException e) {
            return e;
        }
    }
}
