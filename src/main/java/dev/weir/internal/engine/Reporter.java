package dev.weir.internal.engine;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.ThrottledLog;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts each decision, logs it below INFO, and tells the listeners of it. A listener that throws fails nothing. */
final class Reporter {
    private final List<RateLimitListener> listeners;
    private final ThrottledLog failures = new ThrottledLog();
    volatile Observer observer = Observer.NONE;

    Reporter(List<RateLimitListener> listeners) {
        this.listeners = List.copyOf(listeners);
    }

    CallResult report(CallResult result) {
        for (PolicyResult policyResult : result.policyResults) {
            PermitRequest asked = policyResult.permitRequest;
            CompiledPolicy policy = asked.policy;
            observer.decided(policyResult);
            if (policyResult.retryMicros() > 0) {
                report(
                        asked,
                        policy.shadow ? PolicyMetrics.Outcome.SHADOW_REFUSED : PolicyMetrics.Outcome.REFUSED,
                        result);
            } else if (result.allowed()) {
                report(asked, PolicyMetrics.Outcome.ALLOWED, result);
            }
            reportNotices(policy);
            if (policyResult.banStarted && !result.isRepeat()) {
                observer.banned(policy, asked.caller, policyResult.banMicros);
                reportBan(policy, asked.caller, policy.definition.ban());
            }
        }
        return result;
    }

    private void report(PermitRequest asked, PolicyMetrics.Outcome outcome, CallResult result) {
        if (!asked.isTopUp) {
            asked.policy.metrics.count(outcome);
        } else if (outcome != PolicyMetrics.Outcome.ALLOWED) {
            asked.policy.metrics.recount(outcome);
        }
        String policy = asked.policy.name();
        boolean allowed = outcome == PolicyMetrics.Outcome.ALLOWED;
        if (allowed) {
            log(Level.TRACE, policy, "admitted", asked.caller);
        } else {
            log(Level.DEBUG, policy, asked.policy.shadow ? "would have refused" : "refused", asked.caller);
        }
        if (!listeners.isEmpty()) {
            String caller = asked.caller.toString();
            tell(listener -> {
                switch (outcome) {
                    case ALLOWED -> listener.onGranted(policy, caller, result);
                    case SHADOW_REFUSED -> listener.onShadowRefused(policy, caller, result);
                    default -> listener.onRefused(policy, caller, result);
                }
            });
        }
    }

    void reportNotices(CompiledPolicy policy) {
        if (!policy.notices.areWanted) {
            return;
        }
        for (Notices.Notice next; (next = policy.notices.due.poll()) != null; ) {
            Notices.Notice notice = next;
            tell(listener -> listener.onThreshold(
                    policy.name(), notice.caller().toString(), notice.percent(), notice.decision()));
        }
    }

    boolean hasListeners() {
        return !listeners.isEmpty();
    }

    void reportUnavailable(PermitRequest[] permitRequests) {
        for (PermitRequest permitRequest : permitRequests) {
            if (permitRequest.policy.onStoreFailure() == Policy.OnStoreFailure.DENY) {
                permitRequest.policy.metrics.count(PolicyMetrics.Outcome.UNAVAILABLE);
            }
        }
    }

    void reportBan(CompiledPolicy policy, CallerId caller, Duration length) {
        log(Level.DEBUG, policy.name(), "banned", caller);
        tell(listener -> listener.onBanned(policy.name(), caller.toString(), length));
    }

    /** Takes the store's failure, or null when it has recovered. */
    void reportStore(@Nullable Throwable failure) {
        tell(failure == null ? RateLimitListener::onStoreRecovered : listener -> listener.onStoreFailure(failure));
    }

    private static void log(Level level, String policy, String verb, CallerId caller) {
        if (LOG.isLoggable(level)) {
            LOG.log(level, "Policy " + policy + " " + verb + " " + caller);
        }
    }

    private void tell(Consumer<RateLimitListener> event) {
        for (RateLimitListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (Exception | LinkageError | AssertionError e) {
                failures.warn("The listener " + listener.getClass().getName() + " threw, and was ignored", e);
            }
        }
    }
}
