package dev.weir.method.internal;

import dev.weir.caller.internal.ArgumentPath;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.cdi.RateLimited;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Text;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a call of one annotated method costs. */
final class CallCost {
    private static final Pattern FROM_ARGUMENT =
            Pattern.compile("(?i) ?arg ?: ?(\\d{1,3}(?:\\.[\\p{L}_$][\\p{L}\\d_$]*+){0,8})");

    private final long fixed;
    private final @Nullable ArgumentPath from;

    /** Adds what is wrong with the annotation's cost to {@code faults}. */
    CallCost(RateLimited limit, Method method, List<String> faults) {
        this.fixed = limit.cost();
        Matcher argument = FROM_ARGUMENT.matcher(Text.tidy(limit.costFrom()));
        this.from = argument.matches() ? new ArgumentPath(argument.group(1)) : null;
        if (fixed != RateLimited.POLICY_COST && (fixed < 0 || fixed > Bounds.MAX_COUNT || from != null)) {
            faults.add("cost " + fixed + ": expected a number from 0 to 10^12, and no costFrom beside it");
        }
        if (from != null) {
            from.faultIn(method)
                    .ifPresent(fault -> faults.add("costFrom " + Text.quote(limit.costFrom()) + ": " + fault));
        } else if (!limit.costFrom().isBlank()) {
            faults.add("costFrom " + Text.quote(limit.costFrom())
                    + ": expected an argument, such as \"arg:0\" or \"arg:0.items\"");
        }
    }

    long of(Call call, Rule rule) {
        if (from == null) {
            return fixed == RateLimited.POLICY_COST ? rule.costOf(call) : fixed;
        }
        Object value = from.read(call);
        if (value instanceof Collection<?> items) {
            return items.size();
        }
        if (value instanceof Map<?, ?> items) {
            return items.size();
        }
        if (value != null && value.getClass().isArray()) {
            return Array.getLength(value);
        }
        double number =
                value instanceof Number || value instanceof CharSequence ? CostSource.numberIn(value) : Double.NaN;
        if (Double.isNaN(number) || number < 0) {
            throw new BadCallException(400, "The size of this request is missing, negative or not a number.");
        }
        // One past the largest limit is refused, like any larger cost, as one that can never fit.
        return Math.min((long) Math.ceil(number), Bounds.MAX_COUNT + 1);
    }

    boolean readsArgument() {
        return from != null;
    }
}
