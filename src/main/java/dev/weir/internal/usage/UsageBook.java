package dev.weir.internal.usage;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** What each caller has used, by policy and day. Thread-safe. */
public interface UsageBook {
    /** An estimate of the heap that one caller's total takes, with the text of its name. */
    static long bytesOfTotal(CallerId caller) {
        return 170L + caller.value().length();
    }

    /** Comes before a policy's first call, and again when its settings change. It may block, and does not fail. */
    void open(CompiledPolicy policy);

    /** Adds permits, or takes them off. It neither blocks nor fails. */
    void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits);

    /**
     * Hands over the totals by caller of some days that the policy keeps, a part at a time, and tells what they may lack. It blocks.
     *
     * @throws RateLimiterUnavailableException if the store does not answer
     */
    List<Gap> read(CompiledPolicy policy, LocalDate from, LocalDate to, BiConsumer<LocalDate, Map<String, Long>> parts);

    static void warnOfLoss(CompiledPolicy policy, Warnings warnings) {
        warnings.add(
                policy.id + " usage",
                () -> "policy " + Text.quote(policy.name()) + " has more usage by day than this node"
                        + " has room for, so the export lacks some and says so. Raise ratelimit.memory.budget.");
    }
}
