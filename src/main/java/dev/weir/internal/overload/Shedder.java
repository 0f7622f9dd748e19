package dev.weir.internal.overload;

import dev.weir.internal.key.CallerId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an overloaded node working. It only watches until the {@link Detector} finds routes that are overloaded. Those
 * are then <em>tight</em>: the {@link Regulator} limits their requests in progress, and {@link FairShares} says whose
 * are shed. Other routes are never shed. Thread-safe.
 */
public final class Shedder {
    private static final long SHORTEST_WINDOW = 100_000;
    private static final long LONGEST_WINDOW = 500_000;
    private static final long CALM_AFTER = 2_000_000;
    private static final long SHORTEST_PAUSE = 250_000;
    private static final int MOST_CALLERS_SHOWN = 10;

    /** One admitted request. */
    public final class Ticket {
        /**
         * How long the request must be held back before it goes on, which it must do as a {@link #pause}. Mostly zero.
         */
        public final long holdMicros;

        private final RouteName name;
        private final RouteLoad route;
        private final FairShares.@Nullable Lane lane;
        private long began;
        private long pausedAt;
        private int pauses;
        private boolean hasLeft;

        private Ticket(RouteName name, RouteLoad route, FairShares.@Nullable Lane lane, long now) {
            this.name = name;
            this.lane = lane;
            this.route = route;
            this.began = now;
            this.holdMicros = route.holdMicros;
        }

        /** A request that waits for permits is not in progress meanwhile. Returns what ends the pause. */
        public Runnable pause() {
            synchronized (Shedder.this) {
                if (pauses++ == 0 && !hasLeft) {
                    pausedAt = advance();
                    count(-1, pausedAt);
                }
            }
            return this::resume;
        }

        private void count(int by, long now) {
            route.change(by, now);
            inProgress += by;
            tightInProgress += route.isTight ? by : 0;
            if (lane != null) {
                lane.inProgress += by;
            }
        }

        private void resume() {
            synchronized (Shedder.this) {
                if (--pauses == 0 && !hasLeft) {
                    long now = advance();
                    began += now - pausedAt;
                    count(1, now);
                }
            }
        }

        /**
         * Ends the request, once. A quick failure says nothing of how long the work takes, and a stream's length
         * nothing at all.
         */
        public void leave(int status, boolean isStream) {
            synchronized (Shedder.this) {
                if (!hasLeft && pauses == 0) {
                    long now = advance();
                    count(-1, now);
                    boolean isFailure = status >= 500 || status == 0;
                    if (!isStream
                            && (isFailure
                                    ? (double) (now - began) > route.usual
                                    : status >= 200 && status < 400 && status != 304)) {
                        route.sample(now - began);
                        if (route.isTight && regulator != null) {
                            regulator.sample(route, began, now);
                        }
                        if (route.isSuspect()) {
                            shares.completed(route.weight());
                        } else if (!isFailure) {
                            routes.served(name, now - began);
                        }
                    }
                }
                hasLeft = true;
            }
        }
    }

    private final LongSupplier clock;
    private final RouteTable routes = new RouteTable();
    private final List<RouteLoad> tight = new ArrayList<>();
    private final Detector detector = new Detector();

    private final Map<Rank, Long> shed = new EnumMap<>(Rank.class);
    private final FairShares shares = new FairShares();
    private @Nullable Regulator regulator;
    private volatile boolean wantsCallers;
    private int inProgress;
    private int tightInProgress;
    private long windowStart;
    private long windowMicros = SHORTEST_WINDOW;
    private long lastEventAt;
    private double meanGap = SHORTEST_PAUSE;
    private long lastShedAt;

    /** The clock is in microseconds. */
    public Shedder(LongSupplier clock) {
        this.clock = clock;
        this.windowStart = clock.getAsLong();
        this.lastEventAt = windowStart;
    }

    /** While it does not, nobody need work out a request's caller or rank. */
    public boolean wantsCallers() {
        return wantsCallers;
    }

    /** Null if the request is shed. */
    public synchronized @Nullable Ticket admit(RouteName name, Rank rank, CallerId caller) {
        long now = advance();
        RouteLoad route = routes.of(name);
        Regulator limiting = regulator;
        FairShares.Lane lane = null;
        if (route.isSuspect()) {
            FairShares.Share share = shares.of(caller);
            lane = shares.laneOf(rank, share);
            boolean fits = limiting == null
                    || !route.isTight
                    || (lane != null
                            ? shares.hasRoom(lane, limiting.limit)
                            : tightInProgress < shares.roomFor(rank, share, limiting.limit));
            shares.note(share, lane, route.weight(), fits);
            if (!fits) {
                shed.merge(rank, 1L, Long::sum);
                lastShedAt = now;
                return null;
            }
        }
        Ticket ticket = new Ticket(name, route, lane, now);
        ticket.count(1, now);
        detector.arrived(inProgress);
        return ticket;
    }

    /** Reads the clock, and closes the window if it is due. */
    private long advance() {
        long now = clock.getAsLong();
        long gap = now - lastEventAt;
        if (gap >= SHORTEST_PAUSE && (double) gap > 25 * meanGap && inProgress > 0) {
            detector.stayQuietUntil(now + Math.min(8 * gap, 10_000_000));
        }
        meanGap += ((double) Math.min(gap, SHORTEST_PAUSE) - meanGap) / 16;
        lastEventAt = now;
        if (now - windowStart >= windowMicros) {
            closeWindow(now - windowStart, now);
            windowStart = now;
        }
        return now;
    }

    private void closeWindow(long micros, long now) {
        routes.all().forEach(route -> route.closeWindow(micros, now));
        List<RouteLoad> slow = routes.all().stream()
                .filter(route -> !route.isTight && route.isSlow())
                .toList();
        if (regulator == null) {
            detector.overloaded(routes.all(), micros, now).forEach(this::tighten);
            if (!tight.isEmpty()) {
                regulator = new Regulator(tight, lastOf(tight, micros), now);
                shares.forgetShed();
                lastShedAt = now;
            }
        } else if (now - lastShedAt >= CALM_AFTER) {
            regulator = null;
            tight.forEach(route -> route.isTight = false);
            tight.clear();
            tightInProgress = 0;
        } else {
            // A flood that moves to another route must not escape the limit.
            slow.stream()
                    .filter(route -> route.last.inProgress() >= 2 * route.usualInProgress + 16)
                    .forEach(this::tighten);
        }
        // Callers are known before the shedding begins, so that it begins with the right ones.
        wantsCallers = routes.all().stream().anyMatch(RouteLoad::isSuspect);
        if (wantsCallers) {
            shares.closeWindow(micros);
        }
        // A short window of slow requests would have too few of them.
        windowMicros = regulator != null
                ? SHORTEST_WINDOW
                : Math.max(SHORTEST_WINDOW, Math.min(LONGEST_WINDOW, (long)
                        lastOf(slow, micros).latency()));
    }

    private void tighten(RouteLoad route) {
        route.isTight = true;
        tight.add(route);
        tightInProgress += route.inProgress;
    }

    static Load lastOf(List<RouteLoad> some, long micros) {
        Load load = new Load();
        load.micros = micros;
        some.forEach(route -> load.add(route.last));
        return load;
    }

    public synchronized long shed(Rank rank) {
        return shed.getOrDefault(rank, 0L);
    }

    public synchronized int inProgress() {
        return inProgress;
    }

    /** Zero while nothing is shed. */
    public synchronized long limit() {
        Regulator limiting = regulator;
        return limiting == null || clock.getAsLong() - lastShedAt >= CALM_AFTER ? 0 : (long) Math.ceil(limiting.limit);
    }

    public synchronized List<String> tightRoutes() {
        return limit() == 0 ? List.of() : routes.tightNames();
    }

    /** The callers most shed in the present overload, or else in the last one, the most first. */
    public synchronized List<Map.Entry<CallerId, Long>> mostShed() {
        return shares.mostShed(MOST_CALLERS_SHOWN);
    }

    /** How many routes and callers it keeps. */
    synchronized int size() {
        return routes.size() + shares.size();
    }
}
