package dev.weir.internal.engine;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Logs each decision, below INFO. */
final class DecisionLog implements RateLimitListener {
    static boolean showsGrants() {
        return LOG.isLoggable(Level.TRACE);
    }

    static boolean showsRefusals() {
        return LOG.isLoggable(Level.DEBUG);
    }

    @Override
    public void onGranted(String policy, String caller, Decision decision) {
        log(Level.TRACE, policy, "admitted", caller);
    }

    @Override
    public void onRefused(String policy, String caller, Decision decision) {
        log(Level.DEBUG, policy, "refused", caller);
    }

    @Override
    public void onShadowRefused(String policy, String caller, Decision decision) {
        log(Level.DEBUG, policy, "would have refused", caller);
    }

    @Override
    public void onBanned(String policy, String caller, Duration length) {
        log(Level.DEBUG, policy, "banned", caller);
    }

    private static void log(Level level, String policy, String verb, String caller) {
        if (LOG.isLoggable(level)) {
            LOG.log(level, "Policy " + policy + " " + verb + " " + caller);
        }
    }
}
