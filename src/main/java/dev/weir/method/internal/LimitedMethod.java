package dev.weir.method.internal;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.ArgumentPath;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.account.Slot;
import dev.weir.internal.policy.CostSource;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Weir;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one method, and what happens around a call of it.
 *
 * @param suspends whether it is a suspending function of Kotlin
 * @param answersLater whether the status of the response is not known when it returns
 */
public record LimitedMethod(
        List<Charge> charges,
        Class<?> returns,
        boolean suspends,
        boolean answersLater,
        boolean isEndpoint,
        Framework framework,
        Map<CostSource, ArgumentPath> resultPaths) {

    record Charge(String policyId, CallCost cost) {}

    public boolean returnsStage() {
        return returns == CompletionStage.class || returns == CompletableFuture.class;
    }

    /** The request that this thread works for. */
    public Request currentCaller() {
        Request current = CurrentRequest.get();
        return current != null ? current : framework.currentCaller();
    }

    /** Limits a call whose result is a plain value or a stage. */
    @SuppressWarnings("FutureReturnValueIgnored") // The future is the method's result.
    public @Nullable Object call(Weir weir, @Nullable Object[] arguments, Callable<@Nullable Object> body)
            throws Exception {
        Request request = currentCaller();
        boolean isEventLoop = weir.engine.settlements.isEventLoop.getAsBoolean();
        if (isEventLoop && returnsStage()) {
            return begin(weir, request, arguments, enclosingSlots()).asStage(body);
        }
        MethodCall admitted;
        try {
            Admission admission = new Admission(weir, this, request, arguments, enclosingSlots());
            admitted = admission.decideNow(!isEventLoop);
        } catch (RateLimitExceededException | RateLimiterUnavailableException | BadCallException e) {
            if (returnsStage()) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
        return admitted.hasNothingToSettle() ? body.call() : admitted.run(body);
    }

    /** Begins a call that holds no thread. {@code enclosing} are the slots of the limited methods that it is within. */
    public PendingCall begin(Weir weir, Request request, @Nullable Object[] arguments, List<Slot> enclosing) {
        ActiveSettings active = weir.settings.active();
        Supplier<Admission> ask = () -> new Admission(weir, this, request, arguments, enclosing);
        boolean mayBlock = weir.engine.settlements.mustNotBlock()
                && charges.stream().anyMatch(charge -> active.rule(charge.policyId).runsResolver);
        return new PendingCall(
                request,
                CompletableFuture.supplyAsync(ask, mayBlock ? framework.workers() : Runnable::run),
                framework.here(weir.engine.callbacks()));
    }

    /** The cost under each of its policies; none at all if one of them may need the arguments. */
    public Map<Rule, ToLongFunction<Call>> costsWithoutArguments(ActiveSettings active) {
        Map<Rule, ToLongFunction<Call>> costs = new LinkedHashMap<>();
        for (Charge charge : charges) {
            Rule rule = active.rule(charge.policyId);
            if (charge.cost.readsArgument() || rule.readsArguments) {
                return Map.of();
            }
            costs.put(rule, call -> charge.cost.of(call, rule));
        }
        return costs;
    }

    /** The slots of the limited methods that this thread is inside of. */
    public static List<Slot> enclosingSlots() {
        return MethodCall.enclosing();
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
