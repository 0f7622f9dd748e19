package dev.weir.internal.policy;

/**
 * What one plan of a policy allows each of its callers.
 *
 * @param rates shared, and never written to
 * @param slots how many calls may be in progress, or {@link #ANY_NUMBER}
 */
@SuppressWarnings("ArrayRecordComponent") // A decision walks it, and plans are told apart by its identity.
public record Allowance(CompiledRate[] rates, int slots) {
    public static final int ANY_NUMBER = -1;
}
