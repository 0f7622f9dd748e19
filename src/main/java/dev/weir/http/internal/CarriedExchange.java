package dev.weir.http.internal;

import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.Params;
import dev.weir.caller.internal.Request;
import dev.weir.caller.internal.RequestCopy;
import dev.weir.caller.internal.Resolved;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.key.KeySource;
import dev.weir.runtime.internal.Exchange;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * An exchange as a task on another thread meets it. Only the task that answers the request, as one that {@code
 * AsyncContext.start} runs does, may touch the container's objects: any other would race with the request's thread.
 */
final class CarriedExchange extends RequestCopy implements Exchange {
    private final HttpExchange origin;
    private final boolean answers;
    private final Params params;

    CarriedExchange(HttpExchange origin, boolean answers) {
        super(origin, origin.active.wantedByAnnotations);
        this.origin = origin;
        this.answers = answers;
        this.params = origin.active.wantedByAnnotations.reads(KeySource.PARAM)
                ? origin.copyOfParams()
                : Request.NONE.params();
    }

    private boolean mayTouchOrigin() {
        return answers && !origin.charges.hasEnded();
    }

    @Override
    public Request carried() {
        return mayTouchOrigin() ? origin.carried() : this;
    }

    @Override
    public Params params() {
        return mayTouchOrigin() ? origin.params() : params;
    }

    @Override
    public void admitted(CallResult result) {
        origin.headers.add(result);
        if (mayTouchOrigin()) {
            origin.writeHeaders();
        } else {
            origin.hasUnwrittenHeaders = true;
        }
    }

    @Override
    public @Nullable PolicyResult takePrepaid(PermitRequest permitRequest) {
        return origin.takePrepaid(permitRequest);
    }

    @Override
    public boolean settleWithResponse(CallResult result) {
        return origin.settleWithResponse(result);
    }

    @Override
    public Map<KeyResolver, Resolved> resolved() {
        return origin.resolved();
    }

    @Override
    public List<Slot> slots() {
        return origin.slots();
    }

    @Override
    public OptionalInt sentStatus() {
        return mayTouchOrigin() ? origin.sentStatus() : OptionalInt.empty();
    }

    @Override
    public Runnable waitForPermits() {
        return origin.waitForPermits();
    }
}
