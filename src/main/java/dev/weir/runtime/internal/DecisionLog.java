package dev.weir.runtime.internal;

import static dev.weir.internal.ThrottledLog.LOG;
import static java.util.Objects.requireNonNullElse;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.internal.ActivePolicy;
import dev.weir.internal.Tally;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Logs each decision below INFO, and at INFO only a line a minute, so that a flood cannot fill a disk. */
final class DecisionLog implements RateLimitListener {
    private static final int MOST_POLICIES_NAMED = 20;

    private final Map<String, Long> reported = new HashMap<>();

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

    void summarize(List<ActivePolicy> policies) {
        List<String> counts = new ArrayList<>();
        for (ActivePolicy policy : policies) {
            long total = policy.tally.of(Tally.Answer.REFUSED).sum()
                    + policy.tally.of(Tally.Answer.SHADOW_REFUSED).sum();
            long fresh = total - requireNonNullElse(reported.put(policy.id, total), 0L);
            if (fresh > 0 && counts.size() < MOST_POLICIES_NAMED) {
                counts.add(policy.name() + " " + fresh + (policy.shadow ? " (shadow)" : ""));
            }
        }
        if (!counts.isEmpty()) {
            LOG.log(Level.INFO, "Calls refused in the last minute: " + String.join(", ", counts));
        }
    }
}
