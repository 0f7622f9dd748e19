package dev.weir.method.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.caller.internal.Request;
import dev.weir.http.internal.HttpExchange;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.client.PartnerAnswer;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.TrueCosts;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Exchange;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One admitted call of a method that may have something to settle: a status, a true cost or a slot. */
@SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
final class MethodCall {
    private static final int DEEPEST_CAUSE = 8;

    /** The slots of the limited methods that this thread is inside of. */
    private static final ThreadLocal<@Nullable List<Slot>> ENCLOSING = new ThreadLocal<>();

    private final Engine engine;
    private final Request request;
    private final LimitedMethod method;
    private final Framework framework;
    private final CallResult decision;
    /** What a stage of the request had charged for this method's policies. */
    private final List<PolicyResult> prepaid;
    /** Slots that an enclosing call had taken already. */
    private final List<Slot> shared;

    /** Whether the end of the response will settle this call. */
    private boolean followed;

    private volatile boolean hasSeenAnswer;

    /** Whether the true cost is in a value that its result will get later. */
    private boolean awaitsValue;

    MethodCall(
            Engine engine,
            Request request,
            LimitedMethod method,
            CallResult decision,
            List<PolicyResult> prepaid,
            List<Slot> shared) {
        this.engine = engine;
        this.request = request;
        this.method = method;
        this.framework = method.framework();
        this.decision = decision;
        this.prepaid = prepaid;
        this.shared = shared;
    }

    static List<Slot> enclosing() {
        return requireNonNullElse(ENCLOSING.get(), List.of());
    }

    boolean hasNothingToSettle() {
        return !obeysAnswer() && !decision.needsSettling() && prepaid.isEmpty() && shared.isEmpty();
    }

    Stream<Slot> slots() {
        return Stream.concat(decision.slots(), shared.stream());
    }

    /** Call it before the method's body runs. */
    void begin() {
        if (method.answersLater() && !hasNothingToSettle()) {
            // Its answer may be complete before it has returned.
            followResponse();
            if (followed) {
                shared.forEach(engine.settlements::leave);
                shared.clear();
            }
        }
    }

    /** Whether a stream's item has the true cost, as the last part of a model's answer does. */
    boolean hasCostIn(Object item) {
        return Stream.concat(prepaid.stream(), Stream.of(decision.policyResults))
                .map(charge -> charge.permitRequest.policy.definition.settleFrom())
                .anyMatch(source -> source != null
                        && source.kind() == CostSource.Kind.RESULT
                        && !Double.isNaN(CostSource.numberIn(method.costIn(framework.entityOf(item), source))));
    }

    /** Ends a call whose result came later. One that was cancelled has no status, and so earns no refund. */
    CompletableFuture<?> endLater(@Nullable Object value, @Nullable Throwable failure, boolean isCancelled) {
        if (hasNothingToSettle()) {
            return completedFuture(true);
        }
        int status = isCancelled
                ? CallResult.UNKNOWN_STATUS
                : failure == null ? framework.statusOfResult(value) : framework.statusOfFailure(failure, false);
        return CompletableFuture.allOf(
                obey(failure == null ? value : failure),
                end(status, value, followed, followed || framework.isStream(value)));
    }

    @Nullable
    Object run(Callable<@Nullable Object> body) throws Exception {
        begin();
        Object result;
        try {
            result = withinSlots(body);
        } catch (Exception | Error e) {
            int status = statusOfFailure(e);
            engine.settlements.await(obey(e));
            engine.settlements.await(end(status, null, status == CallResult.UNKNOWN_STATUS, true));
            throw e;
        }
        if (!(result instanceof CompletionStage<?> stage)) {
            CompletionStage<?> toCome =
                    decision.endsWithCall() || !prepaid.isEmpty() ? framework.valueToCome(result) : null;
            if (toCome != null) {
                awaitsValue = true;
                toCome.thenAccept(value -> engine.settlements.await(
                        settleFromResult(value, value instanceof Throwable ? 500 : framework.statusOfResult(value))));
            }
            engine.settlements.await(obey(result));
            boolean lasts = method.answersLater() || framework.isStream(result) || request instanceof HttpExchange;
            engine.settlements.await(end(framework.statusOfResult(result), result, method.answersLater(), lasts));
            return result;
        }
        return endWith(stage);
    }

    /** The thread that completes a stage may be an event loop, so nothing here waits. */
    private CompletionStage<?> endWith(CompletionStage<?> stage) {
        // A stage's callbacks run in any order, and the caller's must find the slot on its way back. So it gets a stage
        // of Weir's.
        CompletableFuture<@Nullable Object> ended = new CompletableFuture<>();
        stage.whenComplete((value, failure) -> {
            try {
                obey(failure == null ? value : failure);
                end(
                        failure == null ? framework.statusOfResult(value) : framework.statusOfFailure(failure, false),
                        value,
                        false,
                        framework.isStream(value));
            } finally {
                Futures.complete(ended, value, failure);
            }
        });
        if (!method.returnsStage()
                || !(obeysAnswer() || decision.endsWithCall() || !prepaid.isEmpty() || !shared.isEmpty())) {
            return stage;
        }
        ended.whenComplete((value, failure) -> {
            if (ended.isCancelled() && stage instanceof CompletableFuture<?> own) {
                own.cancel(true);
            }
        });
        return ended;
    }

    private void followResponse() {
        followed = followed || (request instanceof Exchange exchange && exchange.settleWithResponse(decision));
    }

    @Nullable
    Object withinSlots(Callable<@Nullable Object> body) throws Exception {
        List<Slot> outer = ENCLOSING.get();
        ENCLOSING.set(Stream.concat(requireNonNullElse(outer, List.<Slot>of()).stream(), decision.slots())
                .toList());
        try {
            return body.call();
        } finally {
            if (outer == null) {
                ENCLOSING.remove();
            } else {
                ENCLOSING.set(outer);
            }
        }
    }

    /** A client must not turn a 200 that it has begun to get into a 500 by hanging up. */
    private int statusOfFailure(Throwable thrown) {
        boolean ofWriting = thrown instanceof IOException || thrown.getCause() instanceof IOException;
        OptionalInt sent =
                ofWriting && request instanceof Exchange exchange ? exchange.sentStatus() : OptionalInt.empty();
        return sent.orElseGet(() -> framework.statusOfFailure(thrown, method.answersLater()));
    }

    private CompletableFuture<?> end(
            int status, @Nullable Object value, boolean answersLater, boolean lastsWithResponse) {
        List<CompletableFuture<?>> steps = new ArrayList<>();
        if (!answersLater) {
            steps.add(engine.settlements.settleStatus(decision, status));
        }
        if (!awaitsValue) {
            steps.add(settleFromResult(value, status));
        }
        // Also where all is settled here, so that the response waits for that.
        followResponse();
        if (!followed) {
            warnOfUnseenResponse(
                    answersLater || framework.isStream(value), hasSeenAnswer || (status >= 400 && obeysAnswer()));
            steps.add(engine.settlements.settleStatus(decision, CallResult.UNKNOWN_STATUS));
        }
        if (!followed || !lastsWithResponse) {
            steps.add(engine.settlements.release(decision));
        }
        shared.forEach(slot -> steps.add(engine.settlements.leave(slot)));
        return Futures.all(steps);
    }

    /**
     * Where the filter and the method have both charged a policy, the first charge becomes the cost and the other none.
     */
    private CompletableFuture<?> settleFromResult(@Nullable Object value, int status) {
        List<CompletableFuture<?>> steps = new ArrayList<>();
        Set<String> costed = new HashSet<>();
        for (PolicyResult charge : Stream.concat(prepaid.stream(), Stream.of(decision.policyResults))
                .toList()) {
            CompiledPolicy policy = charge.permitRequest.policy;
            CostSource source = policy.definition.settleFrom();
            if (source != null && source.kind() == CostSource.Kind.RESULT && charge.awaitsCost()) {
                TrueCosts.check(
                                policy,
                                method.costIn(framework.entityOf(value), source),
                                status >= 200 && status < 300,
                                engine.warnings())
                        .ifPresent(cost ->
                                steps.add(engine.settlements.settleCost(charge, costed.add(policy.id) ? cost : 0)));
            }
        }
        return Futures.all(steps);
    }

    /** A client's true cost is in its partner's answer, and a call that failed may have had none. */
    private void warnOfUnseenResponse(boolean outlastsMethod, boolean isCallToPartner) {
        for (PolicyResult charge : decision.policyResults) {
            PolicyDefinition policy = charge.permitRequest.policy.definition;
            CostSource source = policy.settleFrom();
            if (source != null && source.kind() != CostSource.Kind.RESULT && !isCallToPartner) {
                engine.warnings()
                        .add(
                                policy.id() + " no response",
                                () -> "policy " + Text.quote(policy.name()) + " settles from " + source
                                        + ", and limited a call outside any open request, which kept its estimate. Settle from its result.");
            } else if (outlastsMethod
                    && (charge.permitRequest.takesSlot()
                            || (method.answersLater() && !policy.refundOn().isEmpty()))) {
                engine.warnings()
                        .add(
                                policy.id() + " no response",
                                () -> "policy " + Text.quote(policy.name()) + " limits a method"
                                        + " that answers later, on a thread where Weir cannot see the response. So the call ends when the method"
                                        + " returns, and is not refunded. Give the policy paths in place of the annotation.");
            }
        }
    }

    private boolean obeysAnswer() {
        for (PolicyResult charge : decision.policyResults) {
            if (charge.permitRequest.policy.canBePaused() && !method.isEndpoint()) {
                return true;
            }
        }
        return false;
    }

    /** Pauses as the answer in a result or an exception asks, and takes a true cost from its headers. */
    private CompletableFuture<?> obey(@Nullable Object outcome) {
        List<CompletableFuture<?>> steps = new ArrayList<>();
        Object next = obeysAnswer() ? outcome : null;
        for (int depth = 0;
                next != null && depth < DEEPEST_CAUSE;
                depth++, next = next instanceof Throwable thrown ? thrown.getCause() : null) {
            PartnerAnswer answer = next instanceof HttpResponse<?> response
                    ? new PartnerAnswer(
                            response.statusCode(), response.headers().map())
                    : framework.answerIn(next);
            if (answer != null) {
                hasSeenAnswer = true;
                steps.add(answer.obey(engine, decision));
                steps.add(engine.settlements.settleStatus(decision, answer.status));
                steps.add(answer.settleCosts(engine, decision));
            }
        }
        return Futures.all(steps);
    }
}
