package dev.weir.internal.policy;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.support.Text;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The shares of a limit at which {@code notify-at} tells the listeners, and the notices that they have yet to get. A
 * store decides that a notice is due, once for the whole fleet, on a thread where no listener may run. So it leaves the
 * notice here for the engine.
 */
public final class Notices {
    /** {@code decision} has the caller's state when it reached the share. */
    public record Notice(CallerId caller, int percent, Decision decision) {}

    private static final Pattern PERCENT = Pattern.compile("(\\d{1,3}) ?%?");

    /** Ascending. */
    public final List<Integer> percents;

    public final boolean areWanted;

    public final Queue<Notice> due = new ConcurrentLinkedQueue<>();

    Notices(List<Integer> percents) {
        this.percents = percents;
        this.areWanted = !percents.isEmpty();
    }

    public static List<Integer> parse(String list) {
        return Text.items(list).stream()
                .map(item -> {
                    Matcher percent = PERCENT.matcher(item);
                    int value = percent.matches() ? Integer.parseInt(percent.group(1)) : 0;
                    if (value < 1 || value > 100) {
                        throw new IllegalArgumentException(
                                "expected whole shares from 1% to 100%, such as \"80%, 100%\"");
                    }
                    return value;
                })
                .distinct()
                .sorted()
                .toList();
    }

    /** Only a window that ends for all its permits at once can be told of once. */
    public static boolean areFor(CompiledRate rate) {
        return rate.algorithm == Algorithm.CALENDAR || rate.algorithm == Algorithm.FIXED_WINDOW;
    }

    public static boolean reaches(long used, int percent, CompiledRate rate) {
        return rate.capacity > 0 && used * 100 >= percent * rate.capacity;
    }
}
