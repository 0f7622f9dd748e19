package dev.weir.runtime.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Slot;
import dev.weir.internal.engine.Engine;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request and its response, as a limited method meets them. */
public interface Exchange extends Request {
    /** Adds an admitted call's limits to the response's headers. */
    void admitted(CallResult result);

    /** A stage's charge for the same policy and caller, if no method has topped it up yet. */
    @Nullable
    PolicyResult takePrepaid(PermitRequest permitRequest);

    /** Has a call settled when the response is complete. False if that has happened already. */
    boolean settleWithResponse(CallResult result);

    /** The slots that the request holds until its response is complete. */
    List<Slot> slots();

    /** The response's status, if it has gone to the client and this thread can tell. */
    default OptionalInt sentStatus() {
        return OptionalInt.empty();
    }

    /** A wait for permits is no sign of overload. Returns what to run when it ends. */
    default Runnable waitForPermits() {
        return () -> {};
    }

    /** The same for a decision that holds no thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The decision's own caller sees its failure.
    default void waitForPermits(CompletableFuture<?> decided, PermitRequest[] asked) {
        if (!decided.isDone() && Engine.mayWait(asked)) {
            Runnable end = waitForPermits();
            decided.whenComplete((result, failure) -> end.run());
        }
    }
}
