package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.CallerOverrides;
import dev.weir.internal.store.PolicyCaller;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Keeps an engine in step with the operators' overrides for single callers. */
public final class LiveCallerOverrides {
    private final Engine engine;
    private final CallerOverrides store;
    /** The store's version is zero while it has none. */
    private long version;

    LiveCallerOverrides(Engine engine) {
        this.engine = engine;
        this.store = engine.backend().callerOverrides();
    }

    /** Reads them if they have changed. While the store is down, those last read stay. */
    synchronized void refresh() {
        long latest = store.version();
        if (latest != version) {
            try {
                engine.replaceCallerOverrides(store.readAll());
                version = latest;
            } catch (RateLimiterUnavailableException e) {
                LOG.log(Level.DEBUG, "The overrides for single callers will be read at the next try", e);
            }
        }
    }

    /** Checks an override, shares it, and puts it in force here at once. With null, reverts one. */
    public synchronized void override(CompiledPolicy policy, CallerId caller, @Nullable LiveOverride override) {
        if (override != null) {
            policy.ownRates.require(override.rate());
        }
        if (!store.write(new PolicyCaller(policy.id, caller), override)) {
            throw new IllegalArgumentException(
                    "there are " + CallerOverrides.MOST + " overrides for single callers already;"
                            + " keep more limits in your own data, and use limits-from");
        }
        engine.overrideCaller(policy.id, caller, override);
    }
}
