package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.time.LocalDate;
import java.util.Map;
import java.util.function.Consumer;

/** What each caller has used, by policy and day. Thread-safe. */
public interface UsageBook {
    /** Adds permits, or takes them off. It neither blocks nor fails. */
    void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits);

    /**
     * Hands over one day's totals by caller, a part at a time. It blocks.
     *
     * @throws RateLimiterUnavailableException if the store does not answer
     */
    void read(CompiledPolicy policy, LocalDate day, Consumer<Map<String, Long>> parts);

    static void warnOfLoss(CompiledPolicy policy, Warnings warnings) {
        warnings.add(
                policy.id + " usage",
                () -> "policy " + Text.quote(policy.name()) + " has more callers than this node"
                        + " can keep the usage of, so the export lacks some. Raise ratelimit.memory.max-keys.");
    }
}
