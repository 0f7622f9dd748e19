package dev.weir.internal.overload;

import dev.weir.internal.key.CallerId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A server in front of some dependencies, on a clock of its own. Times are in seconds. */
final class SimulatedNode {
    /** A dependency that serves so many requests at once, and queues the rest. */
    static final class Pool {
        final Queue<Runnable> queue = new ArrayDeque<>();
        int free;

        Pool(int size) {
            this.free = size;
        }
    }

    /** {@code work} gives the time of a request that begins at a moment. */
    record Route(String name, Pool pool, DoubleUnaryOperator work) {
        static Route delay(String name, DoubleUnaryOperator work) {
            return new Route(name, new Pool(Integer.MAX_VALUE), work);
        }
    }

    record Outcome(String caller, String route, double sent, double ended, boolean isShed) {}

    private record Event(double at, long order, Runnable step) {}

    final Random random;
    final List<Outcome> outcomes = new ArrayList<>();
    final Shedder shedder;
    Function<String, RouteName> naming = name -> new RouteName(name, null);
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingDouble(Event::at).thenComparingLong(Event::order));
    private final Pool threads;
    private double now;
    private double pausedUntil;
    private long order;

    SimulatedNode(long seed, int threads) {
        this.random = new Random(seed);
        this.threads = new Pool(threads);
        this.shedder = new Shedder(() -> (long) (now * 1e6) + 7_000_000_001L);
    }

    private void at(double time, Runnable step) {
        events.add(new Event(time, order++, step));
    }

    void pause(double from, double length) {
        at(from, () -> pausedUntil = from + length);
    }

    /** Within a fifth of a mean. */
    double about(double mean) {
        return mean * (0.8 + 0.4 * random.nextDouble());
    }

    /** Requests at random moments, whatever becomes of the earlier ones. */
    void send(Supplier<String> caller, Rank rank, Route route, double eachSecond, double from, double to) {
        double next = from - Math.log(1 - random.nextDouble()) / eachSecond;
        if (next < to) {
            at(next, () -> {
                request(caller.get(), rank, route, next, () -> {});
                send(caller, rank, route, eachSecond, next, to);
            });
        }
    }

    void send(String caller, Route route, double eachSecond, double from, double to) {
        send(() -> caller, Rank.NORMAL, route, eachSecond, from, to);
    }

    /** Clients that each send a request as soon as they have an answer. */
    void loop(int clients, Route route, double from) {
        for (int i = 0; i < clients; i++) {
            at(from, () -> request("looping", Rank.NORMAL, route, now, () -> loop(1, route, now + 0.001)));
        }
    }

    private void take(Pool pool, Runnable then) {
        if (pool.free > 0) {
            pool.free--;
            then.run();
        } else {
            pool.queue.add(then);
        }
    }

    private void give(Pool pool) {
        if (pool.queue.isEmpty()) {
            pool.free++;
        } else {
            at(now, pool.queue.remove());
        }
    }

    private void request(String caller, Rank rank, Route route, double sent, Runnable next) {
        take(threads, () -> {
            Shedder.Ticket ticket = shedder.admit(naming.apply(route.name), rank, new CallerId("user", caller));
            Runnable end = () -> {
                outcomes.add(new Outcome(caller, route.name, sent, now, ticket == null));
                give(threads);
                next.run();
            };
            if (ticket == null) {
                at(now + 0.0002, end);
            } else if (ticket.holdMicros == 0) {
                serve(route, ticket, end);
            } else {
                Runnable resume = ticket.pause();
                at(now + (double) ticket.holdMicros / 1e6, () -> {
                    resume.run();
                    serve(route, ticket, end);
                });
            }
        });
    }

    private void serve(Route route, Shedder.Ticket ticket, Runnable end) {
        take(
                route.pool,
                () -> at(now + route.work.applyAsDouble(now), () -> {
                    give(route.pool);
                    ticket.leave(200, route.name.equals("stream"));
                    end.run();
                }));
    }

    void runUntil(double end) {
        while (!events.isEmpty() && events.peek().at < end) {
            Event next = events.remove();
            now = Math.max(next.at, pausedUntil);
            next.step.run();
        }
    }

    Stream<Outcome> between(double from, double to) {
        return outcomes.stream().filter(one -> one.ended >= from && one.ended < to);
    }

    long shed(double from, double to) {
        return between(from, to).filter(Outcome::isShed).count();
    }

    double servedEachSecond(double from, double to) {
        return (double) between(from, to).filter(one -> !one.isShed).count() / (to - from);
    }

    double servedShare(double from, double to, Predicate<Outcome> of) {
        return between(from, to)
                .filter(of)
                .mapToInt(one -> one.isShed ? 0 : 1)
                .average()
                .orElseThrow();
    }

    /** As the client sees it, with the wait for a thread. */
    double p99(double from, double to) {
        double[] times = between(from, to)
                .filter(one -> !one.isShed)
                .mapToDouble(one -> one.ended - one.sent)
                .sorted()
                .toArray();
        return times[times.length * 99 / 100];
    }
}
