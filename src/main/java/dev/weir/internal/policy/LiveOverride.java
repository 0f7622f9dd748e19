package dev.weir.internal.policy;

/**
 * An operator's change to a policy, which beats its settings.
 *
 * @param rate blank to leave the rate alone
 * @param mode blank to leave the mode alone
 * @param untilMillis when it ends, by the store's clock; zero if it lasts until reverted
 * @param author who made it
 */
public record LiveOverride(String rate, String mode, long untilMillis, String author) {
    public boolean hasEnded(long nowMillis) {
        return untilMillis != 0 && untilMillis <= nowMillis;
    }
}
