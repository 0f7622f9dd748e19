package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Overrides;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps an engine in step with the operators' overrides for single callers. */
public final class LiveCallerOverrides {
    /** Only reading them all drops those that have ended, which would otherwise take up the room for others. */
    private static final int CHANGES_BETWEEN_SWEEPS = Overrides.MOST_CALLERS / 10;

    private final Engine engine;
    private final Overrides store;
    private long version;
    private int changesSinceSweep;

    LiveCallerOverrides(Engine engine) {
        this.engine = engine;
        this.store = engine.backend().shared().overrides();
    }

    /** Reads those that have changed. While the store is down, those last read stay. */
    synchronized void refresh() {
        try {
            read(changesSinceSweep < CHANGES_BETWEEN_SWEEPS ? version : 0);
        } catch (RateLimiterUnavailableException e) {
            LOG.log(Level.DEBUG, "The overrides for single callers will be read at the next try", e);
        }
    }

    private void read(long since) {
        Overrides.Update update = store.ofCallersSince(since);
        engine.overrideCallers(update.overrides(), update.isWhole());
        version = update.version();
        changesSinceSweep =
                update.isWhole() ? 0 : changesSinceSweep + update.overrides().size();
    }

    /** Checks an override, shares it, and puts it in force here at once. With null, reverts one. */
    public synchronized void override(CompiledPolicy policy, CallerId caller, @Nullable LiveOverride override) {
        if (override != null) {
            policy.ownRates.require(override.rate());
        }
        PolicyCaller whose = new PolicyCaller(policy.id, caller);
        if (!store.write(whose, override)) {
            read(0);
            if (!store.write(whose, override)) {
                throw new IllegalArgumentException(
                        "there are " + Overrides.MOST_CALLERS + " overrides for single callers already;"
                                + " keep more limits in your own data, and use limits-from");
            }
        }
        engine.overrideCallers(Map.of(whose, Optional.ofNullable(override)), false);
    }
}
