package dev.weir.admin.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One caller's state under one policy, shown as if the policy were enforced.
 *
 * @param result null if nothing can be said without the store
 * @param knowsTerms whether the caller's plan and own rates are known, or make no difference
 */
record CallerLook(
        PolicySettings settings,
        PermitRequest asked,
        String label,
        @Nullable CallResult result,
        boolean knowsTerms) {

    /** Whether the figures are the fleet's. */
    boolean isKnown() {
        return result != null && !result.degraded();
    }

    /** Whether the policy has anything on this caller. */
    boolean isSeen() {
        return asked.policy.overrideOf(asked.caller) != null
                || listing() != null
                || !asked.plan().isEmpty()
                || !asked.ownRates().isEmpty()
                || state().banMicros > 0
                || state().hasUsage()
                || Optional.ofNullable(state().slots)
                        .filter(slots -> slots.used() > 0)
                        .isPresent();
    }

    boolean isRefused() {
        return state().retryMicros() > 0;
    }

    private PolicyResult state() {
        return result == null ? PolicyResult.uncharged(asked, new RateResult[0], 0, false) : result.policyResults[0];
    }

    private @Nullable String listing() {
        return settings.callers().block().names(asked.caller)
                ? "block"
                : settings.callers().exempt().names(asked.caller) ? "exempt" : null;
    }

    private String limitsFrom() {
        if (asked.policy.overrideOf(asked.caller) != null) {
            return "override";
        }
        if (!asked.ownRates().isEmpty()) {
            return "own rates";
        }
        return !asked.plan().isEmpty() ? "plan" : knowsTerms ? "policy" : "unknown";
    }

    Object view() {
        PolicyResult state = state();
        Map<String, @Nullable Object> view = AdminViews.who(asked.policy, asked.caller);
        view.putAll(Json.object(
                "label", label,
                "plan", asked.plan(),
                "seen", isSeen(),
                "refused", isRefused(),
                "mode", Text.word(asked.policy.definition.mode()),
                "listedIn", listing(),
                "retryAfterSeconds",
                        state.retryMicros() == RateResult.NEVER ? null : AdminViews.seconds(state.retryMicros()),
                "bannedForSeconds", AdminViews.seconds(state.banMicros),
                "bansOnRefusal", asked.policy.banMicros > 0,
                "degraded", !isKnown(),
                "override", AdminViews.override(asked.policy.overrideOf(asked.caller)),
                "limitsFrom", limitsFrom(),
                "slots", state.slots == null ? null : Json.object("limit", asked.slots, "used", state.slots.used()),
                "limits", Stream.of(state.rateResults).map(CallerLook::limit).toList()));
        return view;
    }

    private static Object limit(RateResult result) {
        return Json.object(
                "rate", result.rate().written,
                "limit", result.rate().capacity,
                "used", result.used(),
                "remaining", result.remaining(),
                "debt", Math.max(0, result.used() - result.rate().capacity),
                "resetAfterSeconds", AdminViews.seconds(result.resetMicros()));
    }
}
