package dev.weir.method.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.RateLimitExceededException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.Rule;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import dev.weir.runtime.internal.Exchange;
import dev.weir.runtime.internal.Weir;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one call of a method asks of its policies, beside what its request has paid and the slots that it is within. */
@SuppressWarnings("FutureReturnValueIgnored") // A settlement never fails.
final class Admission {
    private final Engine engine;
    private final LimitedMethod method;
    private final Request request;
    private final List<Slot> enclosing;
    private final List<PermitRequest> permitRequests = new ArrayList<>();
    private final List<PolicyResult> prepaid = new ArrayList<>();
    private final List<PolicyResult> toppedUp = new ArrayList<>();
    private final List<Slot> shared = new ArrayList<>();

    /** Reads the keys, and throws if the call may not go ahead whatever its usage. */
    Admission(Weir weir, LimitedMethod method, Request request, @Nullable Object[] arguments, List<Slot> enclosing) {
        this.engine = weir.engine;
        this.method = method;
        this.request = request;
        this.enclosing = enclosing;
        ActiveSettings active = weir.settings.active();
        Call call = new Call(request, arguments, active.addresses);
        List<PermitRequest> whole = new ArrayList<>(method.charges().size());
        for (LimitedMethod.Charge charge : method.charges()) {
            Rule rule = active.rule(charge.policyId());
            PermitRequest asked = rule.permitRequest(call, () -> charge.cost().of(call, rule), false);
            if (asked != null) {
                whole.add(asked);
            }
        }
        whole.forEach(this::add);
    }

    private void add(PermitRequest whole) {
        Optional<Slot> slot = whole.takesSlot() ? shareSlot(whole) : Optional.empty();
        slot.ifPresent(shared::add);
        PermitRequest asked = slot.isPresent() ? whole.withoutSlot() : whole;
        PolicyResult paid = request instanceof Exchange exchange ? exchange.takePrepaid(asked) : null;
        if (paid == null) {
            permitRequests.add(asked);
            return;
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

    /** A slot of the same policy and caller that this call is already within. */
    private Optional<Slot> shareSlot(PermitRequest asked) {
        return Stream.concat(
                        enclosing.stream(),
                        request instanceof Exchange exchange ? exchange.slots().stream() : Stream.empty())
                .filter(slot -> slot.share(asked))
                .findFirst();
    }

    /** Throws if the call may not go ahead. */
    MethodCall decideNow(boolean mayWait) {
        try {
            PermitRequest[] asked = permitRequests.toArray(PermitRequest[]::new);
            if (asked.length == 0) {
                return admitted(CallResult.UNLIMITED);
            }
            if (!mayWait && !engine.backend().health().kind.equals("memory")) {
                engine.warnings()
                        .add(
                                asked[0].policy.id + " event loop",
                                () -> "policy " + Text.quote(asked[0].policy.name())
                                        + " limits a method that returns a plain value on an event loop, which then waits for the store. Have it return a Mono, a Uni or a CompletionStage.");
            }
            return admitted(mayWait ? engine.admit(asked) : engine.decide(asked));
        } catch (RuntimeException e) {
            abandon();
            throw e;
        }
    }

    /** Hand the result to {@link #admitted}, and call {@link #abandon} if either fails. */
    CompletableFuture<CallResult> decideLater() {
        PermitRequest[] asked = permitRequests.toArray(PermitRequest[]::new);
        CompletableFuture<CallResult> decided =
                asked.length == 0 ? completedFuture(CallResult.UNLIMITED) : engine.admitAsync(asked, true);
        if (request instanceof Exchange exchange) {
            exchange.waitForPermits(decided, asked);
        }
        return decided;
    }

    MethodCall admitted(CallResult decision) {
        if (!decision.allowed()) {
            // The filter's part of the cost goes back too, because a refusal spends nothing.
            engine.settlements.await(engine.settlements.giveBack(CallResult.partOf(toppedUp)));
            throw new RateLimitExceededException(decision);
        }
        if (request instanceof Exchange exchange) {
            exchange.admitted(decision);
        }
        return new MethodCall(engine, request, method, decision, prepaid, shared);
    }

    void abandon() {
        shared.forEach(engine.settlements::leave);
    }
}
