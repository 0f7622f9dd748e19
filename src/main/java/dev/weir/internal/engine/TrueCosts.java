package dev.weir.internal.engine;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks what {@code settle-from} has found. Anything but a cost leaves the estimate in place, with a warning. */
public final class TrueCosts {
    private TrueCosts() {}

    /** {@code succeeded} is whether the call did its work, so that a cost was to be expected. */
    public static OptionalLong check(
            CompiledPolicy policy, @Nullable Object found, boolean succeeded, Warnings warnings) {
        Supplier<String> subject =
                () -> "policy " + Text.quote(policy.name()) + " settles from " + policy.definition.settleFrom();
        if (found == null) {
            if (succeeded && !policy.metrics.hasFoundCost) {
                warnings.add(
                        policy.id + " no cost",
                        () -> subject.get() + ", which no call has had so far, so each keeps its"
                                + " estimate. Check the name, and that the value is set before the call ends.");
            }
            return OptionalLong.empty();
        }
        double number = CostSource.numberIn(found);
        if (Double.isNaN(number) || number < 0 || number > (double) Bounds.MAX_COUNT) {
            warnings.add(
                    policy.id + " bad cost",
                    () -> subject.get() + ", and found " + Text.quote(String.valueOf(found))
                            + " there, so the call kept its estimate. A cost is a number from 0 to 10^12.");
            return OptionalLong.empty();
        }
        if (!policy.metrics.hasFoundCost) {
            policy.metrics.hasFoundCost = true;
            warnings.withdraw(policy.id + " no cost");
        }
        return OptionalLong.of((long) Math.ceil(number));
    }
}
