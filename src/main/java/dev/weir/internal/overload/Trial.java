package dev.weir.internal.overload;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a queue without refusing anyone. A node that is flooded from its first request has no usual latency to go by,
 * and looks just like a healthy one with a slow route. So for a moment each request is held back for half its latency.
 * That leaves fewer in progress, which makes them quicker only if they were queueing.
 */
final class Trial {
    private static final double SHORTEST_LATENCY = 50_000;
    private static final double LONGEST_LATENCY = 4_000_000;
    private static final int FEWEST_IN_PROGRESS = 32;
    private static final int FEWEST_SAMPLES = 300;

    private final List<RouteLoad> routes;
    private final double latency;
    private final Map<RouteLoad, Load> before;
    private final Load seen = new Load();
    private long elapsed;

    private Trial(List<RouteLoad> routes, Map<RouteLoad, Load> before, double latency) {
        this.routes = routes;
        this.before = Map.copyOf(before);
        this.latency = latency;
        routes.forEach(route -> route.holdMicros = (long) (latencyBefore(route) / 2));
    }

    /** Takes what each route did in some time. Null if too few requests are slow enough for a queue to matter. */
    static @Nullable Trial of(Map<RouteLoad, Load> before, long micros) {
        List<RouteLoad> routes = new ArrayList<>();
        Load load = new Load();
        load.micros = micros;
        before.forEach((route, its) -> {
            if (its.latency() >= SHORTEST_LATENCY && its.latency() <= LONGEST_LATENCY) {
                routes.add(route);
                load.add(its);
            }
        });
        return load.inProgress() < FEWEST_IN_PROGRESS || load.samples < FEWEST_SAMPLES
                ? null
                : new Trial(routes, before, load.busyMicros / load.samples);
    }

    private double latencyBefore(RouteLoad route) {
        return requireNonNull(before.get(route)).latency();
    }

    boolean isOver() {
        return (double) elapsed >= 10 * latency || ((double) seen.micros >= latency && seen.samples >= FEWEST_SAMPLES);
    }

    /** Takes a window that was just closed. When the trial is over, returns the routes that were queueing. */
    List<RouteLoad> queued(long micros) {
        if ((double) elapsed >= latency) {
            seen.micros += micros;
            routes.forEach(route -> seen.add(route.last));
        }
        elapsed += micros;
        if (!isOver()) {
            return List.of();
        }
        routes.forEach(route -> route.holdMicros = 0);
        // The time in progress for each completion, which unlike a mean of samples is not flattered by slow ones that
        // have yet to end.
        boolean wasQueue = seen.samples > 0 && seen.busyMicros / seen.samples < 0.7 * latency;
        return routes.stream()
                .filter(route -> wasQueue && route.recent < 0.9 * latencyBefore(route))
                .toList();
    }
}
