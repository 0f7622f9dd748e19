package dev.weir.bench;

import dev.weir.bench.Traffic.Outcome;
import dev.weir.bench.Traffic.Outcomes;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Overload on a real Tomcat with 200 threads. Each story has a newly started server. Times are in seconds. */
final class OverloadBench {
    private static final int USUAL_MILLIS = 40;
    private static final double CAPACITY = Shop.CONNECTIONS * 1000.0 / USUAL_MILLIS;
    private static final String WEIR = "`overload.paths`";
    private static final Map<String, String> SHEDDING = Map.of(
            "RATELIMIT_OVERLOAD_PATHS",
            "/*",
            "RATELIMIT_OVERLOAD_EXCLUDE_PATHS",
            "/ready",
            "RATELIMIT_KEY_CALLER",
            "header:X-Caller",
            "RATELIMIT_OVERLOAD_KEY",
            "caller",
            "RATELIMIT_OVERLOAD_LAST",
            "caller:paying");

    private OverloadBench() {}

    /** The fixed number is the best one, which only someone who knows the bottleneck can choose. */
    private static Map<String, Map<String, String>> contenders() {
        Map<String, Map<String, String>> settings = new LinkedHashMap<>();
        settings.put("No protection", Map.of());
        settings.put(
                "`max-concurrent=" + 2 * Shop.CONNECTIONS + "`",
                Map.of(
                        "RATELIMIT_POLICY_FIXED_PATHS", "/orders",
                        "RATELIMIT_POLICY_FIXED_KEY", "global",
                        "RATELIMIT_POLICY_FIXED_MAX_CONCURRENT", Integer.toString(2 * Shop.CONNECTIONS)));
        settings.put(WEIR, SHEDDING);
        return settings;
    }

    private static AppServer start(Map<String, String> settings) {
        return HttpBench.start(PeerWars.shop(), settings, "/ready");
    }

    private static Outcomes play(Traffic traffic, Map<String, String> settings) {
        try (AppServer server = start(settings)) {
            return traffic.sendTo(server.http.base());
        }
    }

    /** The work varies by a quarter either way. */
    private static Supplier<String> orders(Traffic traffic, int millis) {
        return () -> "/orders?" + Math.round(millis * traffic.random.nextDouble(0.75, 1.25));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
    private static void print(String format, Object... figures) {
        System.out.printf(Locale.ROOT, format + "%n", figures);
    }

    static void healthy() {
        Traffic traffic = new Traffic();
        for (int from : new int[] {0, 20}) {
            traffic.add("orders", orders(traffic, USUAL_MILLIS), 0.4 * CAPACITY, from, 60)
                    .add("fast", () -> "/fast?1", 50, from, 60)
                    .add("slow", () -> "/slow?1500", 5, from, 60)
                    .add(
                            "varying",
                            () -> "/search?" + (int) (10 * Math.pow(100, traffic.random.nextDouble())),
                            40,
                            from,
                            60)
                    .add("stream", () -> "/stream?" + traffic.random.nextInt(500, 15_000), 1, from, 45);
        }
        try (AppServer server = start(SHEDDING)) {
            String pid = Long.toString(server.pid());
            CompletableFuture<Void> pause = CompletableFuture.runAsync(
                    () -> Local.run("sh", "-c", "kill -STOP $0; sleep 0.5; kill -CONT $0", pid),
                    CompletableFuture.delayedExecutor(40, TimeUnit.SECONDS));
            Outcomes outcomes = traffic.sendTo(server.http.base());
            pause.join();
            print(
                    "%nHealthy traffic, from a cold start, doubled at 20 s and paused at 40 s: %,d of %,d requests served.",
                    outcomes.served(), outcomes.all().size());
        }
    }

    static void floods() {
        print("%n### Five times the capacity of %.0f a second, for 40 s%n", CAPACITY);
        print(
                "| | Start | Share of capacity | p99 ms | p99 ms, first 10 s | Modest caller | `last` class | Calm again after |");
        print("|---|---|--:|--:|--:|--:|--:|--:|");
        Map<String, Outcomes> warm = new LinkedHashMap<>();
        contenders().forEach((name, settings) -> {
            warm.put(name, flood(name, settings, 10, 50));
            flood(name, settings, 0, 40);
        });
        print(
                "%nBefore the flood, the p99 is %.0f ms.",
                warm.values().iterator().next().between(2, 10).p99Millis());
        FloodChart.write(warm, 60, Path.of("target/flood.svg"));
    }

    static void longFlood() {
        print("%nThe last half minute of a flood of ten minutes, in the same columns:%n");
        flood(WEIR, SHEDDING, 0, 600);
    }

    private static Outcomes flood(String name, Map<String, String> settings, int from, int to) {
        Traffic traffic = new Traffic();
        Supplier<String> orders = orders(traffic, USUAL_MILLIS);
        traffic.add("modest", orders, 0.2 * CAPACITY, 0, to + 10)
                .add("paying", orders, 0.2 * CAPACITY, 0, to + 10)
                .add("flooder", orders, 4.6 * CAPACITY, from, to);
        Outcomes outcomes = play(traffic, settings);
        Outcomes settled = outcomes.between(to - 30, to);
        double lastFailure = outcomes.all().stream()
                .filter(one -> !one.isServed())
                .mapToDouble(Outcome::at)
                .max()
                .orElse(to);
        print(
                "| %s | %s | %.2f | %.0f | %.0f | %.1f%% | %.1f%% | %s |",
                name,
                from == 0 ? "cold" : "warm",
                (double) settled.served() / 30 / CAPACITY,
                settled.p99Millis(),
                outcomes.between(from, from + 10).p99Millis(),
                outcomes.between(from, to).of("modest").percentServed(),
                outcomes.between(from, to).of("paying").percentServed(),
                lastFailure > to + 9
                        ? "over 9 s"
                        : String.format(Locale.ROOT, "%.1f s", Math.max(0, lastFailure - to)));
        return outcomes;
    }

    static void crowd() {
        Traffic traffic = new Traffic();
        Supplier<String> orders = orders(traffic, USUAL_MILLIS);
        traffic.add("warm", orders, 0.4 * CAPACITY, 0, 10);
        IntStream.range(0, 10).forEach(caller -> traffic.add("c" + caller, orders, 28 + 5 * caller, 10, 50));
        Outcomes outcomes = play(traffic, SHEDDING).between(20, 50);
        LongSummaryStatistics served = IntStream.range(0, 10)
                .mapToLong(caller -> outcomes.of("c" + caller).served())
                .summaryStatistics();
        print(
                "%nTen callers who ask 28 to 73 times a second are served %d to %d times in 30 s.",
                served.getMin(), served.getMax());
    }

    static void slowerDependency() {
        print("%n### The bottleneck turns ten times slower for good%n");
        print("| | Share of the new capacity | p99 ms | Another route served |%n|---|--:|--:|--:|");
        contenders().forEach((name, settings) -> {
            Traffic traffic = new Traffic();
            traffic.add("orders", orders(traffic, USUAL_MILLIS), 0.6 * CAPACITY, 0, 10)
                    .add("orders", orders(traffic, 10 * USUAL_MILLIS), 0.6 * CAPACITY, 10, 90)
                    .add("other", () -> "/fast?5", 50, 0, 90);
            Outcomes outcomes = play(traffic, settings);
            Outcomes settled = outcomes.between(60, 90).of("orders");
            print(
                    "| %s | %.2f | %.0f | %.1f%% |",
                    name,
                    (double) settled.served() / 30 / (CAPACITY / 10),
                    settled.p99Millis(),
                    outcomes.between(10, 90).of("other").percentServed());
        });
    }

    /** The example's search, with its limits raised so that none refuses, with and without shedding. */
    static void cost() {
        Map<String, String> on = new LinkedHashMap<>(HttpBench.NEVER_REFUSING);
        on.put("RATELIMIT_OVERLOAD_PATHS", "/*");
        try (AppServer without = HttpBench.start(PeerWars.example(), HttpBench.NEVER_REFUSING, HttpBench.PATH);
                AppServer with = HttpBench.start(PeerWars.example(), on, HttpBench.PATH)) {
            Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
            Map.of("Not shedding", without, WEIR, with).forEach((name, server) -> {
                String url = server.http.base() + HttpBench.PATH;
                Wrk.load(url, 2, Duration.ofSeconds(45));
                rounds.put(name, () -> Wrk.load(url, 8, Duration.ofSeconds(3)));
            });
            Table.interleaved(rounds).print("The example on Tomcat, flat out, 8 connections", "Not shedding");
        }
    }
}
