package dev.weir.internal.engine;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.support.ThrottledLog;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts each decision and tells the listeners of it. A listener that throws fails nothing. */
final class Reporter implements RateLimitListener {
    private final List<RateLimitListener> listeners;
    /** Whether grants are counted and decisions logged. */
    private final boolean metered;
    /** Whether the application has a listener. If not, a caller's text is made only when the log would show it. */
    private final boolean heard;

    private final ThrottledLog failures = new ThrottledLog();
    private volatile @Nullable Consumer<PermitRequest> refusalWatcher;

    Reporter(List<RateLimitListener> listeners, boolean metered) {
        this.listeners = Stream.concat(listeners.stream(), metered ? Stream.of(new DecisionLog()) : Stream.empty())
                .toList();
        this.metered = metered;
        this.heard = !listeners.isEmpty();
    }

    void watchRefusals(Consumer<PermitRequest> watcher) {
        refusalWatcher = watcher;
    }

    CallResult report(CallResult result) {
        for (PolicyResult policyResult : result.policyResults) {
            PermitRequest permitRequest = policyResult.permitRequest;
            if (policyResult.retry() > 0) {
                reportRefusal(result, policyResult);
            } else if (result.allowed()) {
                countGrant(permitRequest.policy);
                if (tellsOfGrants()) {
                    onGranted(permitRequest.policy.name(), permitRequest.caller.toString(), result);
                }
            }
        }
        return result;
    }

    void reportGrant(CompiledPolicy policy, String key, Grant grant) {
        countGrant(policy);
        if (tellsOfGrants()) {
            onGranted(policy.name(), policy.identify(key).toString(), grant);
        }
    }

    private void countGrant(CompiledPolicy policy) {
        if (metered) {
            policy.metrics.of(PolicyMetrics.Outcome.ALLOWED).increment();
        }
    }

    private boolean tellsOfGrants() {
        return heard || (metered && DecisionLog.showsGrants());
    }

    private void reportRefusal(CallResult result, PolicyResult policyResult) {
        PermitRequest permitRequest = policyResult.permitRequest;
        CompiledPolicy policy = permitRequest.policy;
        policy.metrics
                .of(policy.shadow ? PolicyMetrics.Outcome.SHADOW_REFUSED : PolicyMetrics.Outcome.REFUSED)
                .increment();
        Consumer<PermitRequest> watcher = refusalWatcher;
        if (watcher != null) {
            watcher.accept(permitRequest);
        }
        if (!heard && !(metered && DecisionLog.showsRefusals())) {
            return;
        }
        String caller = permitRequest.caller.toString();
        if (policy.shadow) {
            tell(listener -> listener.onShadowRefused(policy.name(), caller, result));
        } else {
            tell(listener -> listener.onRefused(policy.name(), caller, result));
        }
        if (policyResult.banStarted && !result.isRepeat()) {
            onBanned(policy.name(), caller, policy.definition.ban());
        }
    }

    @Override
    public void onGranted(String policy, String caller, Decision decision) {
        tell(listener -> listener.onGranted(policy, caller, decision));
    }

    @Override
    public void onBanned(String policy, String caller, Duration length) {
        tell(listener -> listener.onBanned(policy, caller, length));
    }

    @Override
    public void onStoreFailure(Throwable cause) {
        tell(listener -> listener.onStoreFailure(cause));
    }

    @Override
    public void onStoreRecovered() {
        tell(RateLimitListener::onStoreRecovered);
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
