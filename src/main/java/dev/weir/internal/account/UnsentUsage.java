package dev.weir.internal.account;

import dev.weir.internal.policy.CompiledRate;
import java.util.List;
import java.util.Map;

/**
 * What a node charged one caller by itself, as far as it is still in use. A store adds it whether or not it fits.
 *
 * @param caller names the policy and the caller
 * @param banMicros what is left of a ban that the node started; zero if it started none
 */
public record UnsentUsage(PermitRequest caller, Map<CompiledRate, List<Charge>> charges, long banMicros)
        implements Change {
    /** Permits that return together, after so long. */
    public record Charge(long permits, long lifetimeMicros) {}

    public long permits(CompiledRate rate) {
        return charges.getOrDefault(rate, List.of()).stream()
                .mapToLong(Charge::permits)
                .sum();
    }

    /** A ban that leaves a longer one alone, as the pause that a partner asks for must. */
    public static UnsentUsage banOfAtLeast(PermitRequest caller, long micros) {
        return new UnsentUsage(caller, Map.of(), micros);
    }
}
