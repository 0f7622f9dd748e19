package dev.weir.internal.overload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets the limit on the tight routes' requests in progress, so that they take about twice their usual time. The
 * bottleneck then always has work, and its queue is short.
 *
 * <p>The usual time may be out of date. So now and then it calibrates: it halves the limit until that makes no request
 * quicker, and takes what is left as usual. It does so only while it is shedding anyway.
 */
final class Regulator {
    private static final double TARGET_SLOWDOWN = 2;

    /** Added to each latency, so that a very fast route is not starved for the sake of a millisecond. */
    private static final double SLACK_MICROS = 2_000;

    private static final long SHORTEST_STEP = 100_000;
    private static final long BETWEEN_CALIBRATIONS = 20_000_000;
    private static final int STEPS_BETWEEN_CALIBRATIONS = 50;

    double limit;

    private final List<RouteLoad> routes;
    private long stepStart;

    /** After a cut of the limit, so many requests must end before a new one finds the queue as it will be. */
    private int backlog;

    private Load step = new Load();
    private double usualLatencies;
    private double squaredSlowdowns;
    private double slowdowns;

    /** While it calibrates: the step before, and the best throughput so far. */
    private @Nullable Load higher;

    private double bestThroughput;

    private double highestLimit;
    private long calibratedAt;
    private int stepsSinceCalibration;

    /** {@code routes} are the tight ones, and may grow. {@code overloaded} is what they have just done. */
    Regulator(List<RouteLoad> routes, Load overloaded, long now) {
        this.routes = routes;
        this.limit = overloaded.inProgress();
        halve(overloaded);
        double usualWork = routes.stream()
                .mapToDouble(route -> route.last.throughput() * route.usual)
                .sum();
        // A known usual latency spares the first few halvings.
        limit = Math.max(1, Math.min(limit, 2 * TARGET_SLOWDOWN * usualWork));
        beginStep(now);
    }

    void sample(RouteLoad route, long began, long now) {
        if (backlog > 0) {
            backlog--;
            stepStart = now;
        }
        if (began < stepStart) {
            return;
        }
        if (step.samples == 0) {
            step.micros = -now;
        }
        double latency = (double) (now - began);
        double slowdown = latency / Math.max(1, route.usual);
        for (Load load : List.of(step, route.step)) {
            load.samples++;
            load.latencies += latency;
        }
        usualLatencies += route.usual;
        slowdowns += slowdown;
        squaredSlowdowns += slowdown * slowdown;
        if (hasSeenEnough((double) (step.micros + now))) {
            step.micros += now;
            step.busyMicros = step.latencies;
            endStep(now);
        }
    }

    /** Latencies that vary much need more samples. */
    private boolean hasSeenEnough(double micros) {
        double variation = squaredSlowdowns * step.samples / (slowdowns * slowdowns) - 1;
        return micros >= Math.max(SHORTEST_STEP, 2 * step.latency())
                && step.samples >= Math.min(300, 12 + 150 * variation);
    }

    private void endStep(long now) {
        if (higher != null) {
            calibrate(higher, now);
        } else if (limit < highestLimit / 2
                || (++stepsSinceCalibration >= STEPS_BETWEEN_CALIBRATIONS
                        && now - calibratedAt >= BETWEEN_CALIBRATIONS
                        && step.inProgress() >= limit / 2)) {
            bestThroughput = 0;
            halve(step);
        } else {
            double slowdown = (step.latency() + SLACK_MICROS) / (usualLatencies / step.samples + SLACK_MICROS);
            limit = Math.max(
                    1, Math.min(1e6, limit * Math.max(0.7, Math.min(1.3, Math.sqrt(TARGET_SLOWDOWN / slowdown)))));
            highestLimit = Math.max(highestLimit, Math.min(limit, 2 * step.inProgress()));
        }
        beginStep(now);
    }

    private void halve(Load from) {
        higher = from;
        backlog = routes.stream().mapToInt(route -> route.inProgress).sum();
        bestThroughput = Math.max(bestThroughput, from.throughput());
        limit = Math.max(1, Math.min(limit, from.inProgress()) / 2);
    }

    private void calibrate(Load before, long now) {
        // The limit is not all that lets requests in, and only fewer of them can show whether they were queueing.
        boolean areFewer = step.inProgress() < 0.7 * before.inProgress();
        // While a queue grows, the requests that end have waited less than those that come will.
        double latencyBefore = Math.max(before.latency(), before.inProgress() / before.throughput());
        if ((!areFewer || step.latency() < 0.8 * latencyBefore) && limit > 1) {
            halve(step);
            return;
        }
        double factor = step.latencies / usualLatencies;
        routes.forEach(
                route -> route.acceptAsUsual(route.step.samples >= 10 ? route.step.latency() : route.usual * factor));
        limit = Math.max(2, TARGET_SLOWDOWN * Math.max(bestThroughput, step.throughput()) * step.latency());
        highestLimit = limit;
        higher = null;
        calibratedAt = now;
        stepsSinceCalibration = 0;
    }

    private void beginStep(long now) {
        stepStart = now;
        step = new Load();
        routes.forEach(route -> route.step = new Load());
        usualLatencies = 0;
        slowdowns = 0;
        squaredSlowdowns = 0;
    }
}
