package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.Map;

/**
 * A policy's limit on the calls of one caller that are in progress.
 *
 * @param slots for callers on no plan of {@code byPlan}; or {@link Allowance#ANY_NUMBER}
 * @param byPlan by {@link PlanNames#id}
 */
public record Concurrency(int slots, Map<String, Integer> byPlan, Duration maxHold) {
    public static final Duration DEFAULT_MAX_HOLD = Duration.ofHours(1);
    /** A caller's slots are one value in Redis, which each call copies. */
    private static final int MOST_SLOTS = 10_000;

    public static int parse(String text) {
        return Text.canonical(text).equals("unlimited") ? Allowance.ANY_NUMBER : checked(RateSyntax.count(text));
    }

    public static int checked(long slots) {
        if (slots < 0 || slots > MOST_SLOTS) {
            throw new IllegalArgumentException("max-concurrent is a number of calls from 0 to " + MOST_SLOTS);
        }
        return (int) slots;
    }

    public boolean isLimited() {
        return slots != Allowance.ANY_NUMBER || !byPlan.isEmpty();
    }
}
