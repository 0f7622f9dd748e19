package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An operator's change to a policy, which beats its settings.
 *
 * @param rate blank to leave the rate alone
 * @param mode blank to leave the mode alone
 * @param untilMillis when it ends, by the store's clock; zero if it lasts until reverted
 * @param author who made it
 */
public record LiveOverride(String rate, String mode, long untilMillis, String author) {
    private static final Pattern STORED = Pattern.compile("(\\d{1,18})\n([^\n]*)\n([^\n]*)\n(.*)", Pattern.DOTALL);

    public boolean hasEnded(long nowMillis) {
        return untilMillis != 0 && untilMillis <= nowMillis;
    }

    /** As a store keeps it. */
    public String format() {
        return String.join("\n", Long.toString(untilMillis), Text.tidy(rate), Text.tidy(mode), author);
    }

    /** Empty if the text is not one of {@link #format}. */
    public static Optional<LiveOverride> parse(String stored) {
        return Optional.of(STORED.matcher(stored))
                .filter(Matcher::matches)
                .map(value -> new LiveOverride(
                        value.group(2), value.group(3), Long.parseLong(value.group(1)), value.group(4)));
    }

    /**
     * What an override is filed under: a policy's id, and for a plan's rate or for slots also that setting, whose value
     * then stands as the override's rate. A release that knows no such setting takes it for an unknown policy, and
     * ignores it.
     */
    public static String target(String policyId, String setting) {
        return setting.isEmpty() ? policyId : policyId + "." + setting;
    }

    public static String policyOf(String target) {
        return target.split("\\.", 2)[0];
    }
}
