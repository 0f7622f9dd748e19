package dev.weir.runtime.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import org.jspecify.annotations.Nullable;

/** The HTTP exchange that this thread is serving, as the interceptor sees it. The filter provides it. */
public interface Exchange extends Request {
    /** Set only while a filter is on the stack, so that no container thread keeps it. */
    ThreadLocal<@Nullable Exchange> CURRENT = new ThreadLocal<>();

    /** Adds an admitted call's limits to the response's headers. */
    void admitted(CallResult result);

    /** The filter's charge for the same policy and caller, if no method has topped it up yet. */
    @Nullable
    PolicyResult takePrepaid(PermitRequest permitRequest);
}
