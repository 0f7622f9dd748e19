package dev.weir.internal.overload;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides that a node is overloaded. Slow answers alone never show that, since a dependency may just have turned
 * slower. One of these must hold too:
 *
 * <ul>
 *   <li>The slow routes have ever more requests in progress, and complete no more of them.
 *   <li>The node is pinned: a request begins only as another ends, as when a server has no thread left.
 *   <li>It is pinned, no usual latency is known, and a {@link Trial} finds a queue.
 * </ul>
 */
final class Detector {
    private static final long SECOND = 1_000_000;
    private static final int FEWEST_IN_PROGRESS = 16;

    /** After so long with no growth, the slowness is the new normal. */
    private static final long NORMAL_AFTER = 15 * SECOND;

    private static final long BETWEEN_TRIALS = 120 * SECOND;

    private long arrivals;
    private long inProgressAtArrivals;
    private int mostInProgress;
    private long pinnedMicros;
    private final Map<RouteLoad, Load> whilePinned = new HashMap<>();

    private long slowMicros;
    private @Nullable Load reference;
    private long quietUntil = Long.MIN_VALUE;
    private long nextTrialAt = Long.MIN_VALUE;
    private @Nullable Trial trial;

    void arrived(int inProgress) {
        arrivals++;
        inProgressAtArrivals += inProgress;
        mostInProgress = Math.max(mostInProgress, inProgress);
    }

    /** After a pause of the JVM, the backlog looks like a flood until it has drained. */
    void stayQuietUntil(long micros) {
        quietUntil = Math.max(quietUntil, micros);
    }

    /** Takes a window that was just closed. Returns the routes that are overloaded, which mostly are none. */
    List<RouteLoad> overloaded(Collection<RouteLoad> routes, long micros, long now) {
        boolean isPinned = mostInProgress >= FEWEST_IN_PROGRESS
                && (double) inProgressAtArrivals >= 0.95 * mostInProgress * (double) arrivals
                && arrivals > 0;
        pinnedMicros = isPinned && now >= quietUntil ? pinnedMicros + micros : 0;
        if (pinnedMicros == 0) {
            whilePinned.clear();
        } else {
            routes.forEach(route ->
                    whilePinned.computeIfAbsent(route, unused -> new Load()).add(route.last));
        }
        mostInProgress = isPinned ? mostInProgress : 0;
        arrivals = 0;
        inProgressAtArrivals = 0;
        if (trial != null) {
            List<RouteLoad> queued = trial.queued(micros);
            trial = trial.isOver() ? null : trial;
            return found(queued);
        }
        List<RouteLoad> slow = now < quietUntil
                ? List.of()
                : routes.stream().filter(RouteLoad::isSlow).toList();
        if (isPilingUp(slow, micros)) {
            return found(slow);
        }
        if (pinnedMicros >= 2 * SECOND && now >= nextTrialAt) {
            trial = Trial.of(whilePinned, pinnedMicros);
            nextTrialAt = trial == null ? nextTrialAt : now + BETWEEN_TRIALS;
        }
        return List.of();
    }

    private List<RouteLoad> found(List<RouteLoad> overloaded) {
        if (!overloaded.isEmpty()) {
            nextTrialAt = Long.MIN_VALUE;
            pinnedMicros = 0;
            whilePinned.clear();
            slowMicros = 0;
            reference = null;
        }
        return overloaded;
    }

    private boolean isPilingUp(List<RouteLoad> slow, long micros) {
        Load load = Shedder.lastOf(slow, micros);
        if (slow.isEmpty()) {
            slowMicros = 0;
            reference = null;
            return false;
        }
        // The first slow window still has the growth that any slowdown brings.
        boolean hasSettled = slowMicros > 0;
        slowMicros += micros;
        double usualInProgress =
                slow.stream().mapToDouble(route -> route.usualInProgress).sum();
        boolean isCrowded = load.inProgress() >= Math.max(FEWEST_IN_PROGRESS, 2 * usualInProgress);
        if (isCrowded
                && Math.min(pinnedMicros, slowMicros) >= SECOND
                && slow.stream().anyMatch(RouteLoad::isProven)) {
            return true;
        }
        Load before = reference;
        if (before == null || load.throughput() > 1.25 * before.throughput()) {
            reference = hasSettled && load.samples > 0 ? load : null;
        } else if (isCrowded
                && slowMicros >= SECOND
                && load.inProgress() >= 2 * before.inProgress() + FEWEST_IN_PROGRESS
                && load.latency() >= 1.5 * before.latency()) {
            return true;
        } else if (slowMicros >= NORMAL_AFTER && load.inProgress() <= 1.25 * before.inProgress()) {
            slow.forEach(route -> route.acceptAsUsual(route.recent));
        }
        return false;
    }
}
