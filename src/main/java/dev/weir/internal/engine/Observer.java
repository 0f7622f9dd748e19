package dev.weir.internal.engine;

import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;

/** Sees what an engine decides, for the operator's page. It runs on the deciding thread, so it must be quick. */
public interface Observer {
    Observer NONE = new Observer() {};

    default void decided(PolicyResult result) {}

    /** A ban has begun that lasts so long; with zero, the caller has none any more. */
    default void banned(CompiledPolicy policy, CallerId caller, long micros) {}
}
