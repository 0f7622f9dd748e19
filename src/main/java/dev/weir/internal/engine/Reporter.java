package dev.weir.internal.engine;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.Tally;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Verdict;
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
    private volatile @Nullable Consumer<Claim> refusalWatcher;

    Reporter(List<RateLimitListener> listeners, boolean metered) {
        this.listeners = Stream.concat(listeners.stream(), metered ? Stream.of(new DecisionLog()) : Stream.empty())
                .toList();
        this.metered = metered;
        this.heard = !listeners.isEmpty();
    }

    void watchRefusals(Consumer<Claim> watcher) {
        refusalWatcher = watcher;
    }

    Outcome report(Outcome outcome) {
        for (Verdict verdict : outcome.verdicts) {
            Claim claim = verdict.claim;
            if (verdict.retry() > 0) {
                reportRefusal(outcome, verdict);
            } else if (outcome.allowed()) {
                countGrant(claim.policy);
                if (tellsOfGrants()) {
                    onGranted(claim.policy.name(), claim.caller.toString(), outcome);
                }
            }
        }
        return outcome;
    }

    void reportGrant(ActivePolicy policy, String key, Grant grant) {
        countGrant(policy);
        if (tellsOfGrants()) {
            onGranted(policy.name(), policy.identify(key).toString(), grant);
        }
    }

    private void countGrant(ActivePolicy policy) {
        if (metered) {
            policy.tally.of(Tally.Answer.ALLOWED).increment();
        }
    }

    private boolean tellsOfGrants() {
        return heard || (metered && DecisionLog.showsGrants());
    }

    private void reportRefusal(Outcome outcome, Verdict verdict) {
        Claim claim = verdict.claim;
        ActivePolicy policy = claim.policy;
        policy.tally
                .of(policy.shadow ? Tally.Answer.SHADOW_REFUSED : Tally.Answer.REFUSED)
                .increment();
        Consumer<Claim> watcher = refusalWatcher;
        if (watcher != null) {
            watcher.accept(claim);
        }
        if (!heard && !(metered && DecisionLog.showsRefusals())) {
            return;
        }
        String caller = claim.caller.toString();
        if (policy.shadow) {
            tell(listener -> listener.onShadowRefused(policy.name(), caller, outcome));
        } else {
            tell(listener -> listener.onRefused(policy.name(), caller, outcome));
        }
        if (verdict.banStarted && !outcome.isRepeat()) {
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
