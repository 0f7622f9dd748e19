package dev.weir.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The rounds of one case, printed as medians with their spread and their ratio to a baseline. */
final class Table {
    /** Latencies, and processor times for each call, are NaN where they were not measured. */
    record Round(
            long calls,
            double perSecond,
            double p50Micros,
            double p99Micros,
            double jvmMicros,
            double redisMicros,
            String note) {
        Round(double perSecond) {
            this(0, perSecond, Double.NaN, Double.NaN, Double.NaN, Double.NaN, "all");
        }

        static Round of(long calls, long nanos, LongStream latencyNanos, String note) {
            long[] sorted = latencyNanos.sorted().toArray();
            return new Round(
                    calls,
                    (double) calls * 1e9 / (double) nanos,
                    (double) sorted[sorted.length / 2] / 1000,
                    (double) sorted[(int) (sorted.length * 0.99)] / 1000,
                    Double.NaN,
                    Double.NaN,
                    note);
        }

        Round withTime(double jvmTotalMicros, double redisTotalMicros) {
            return new Round(
                    calls,
                    perSecond,
                    p50Micros,
                    p99Micros,
                    jvmTotalMicros / (double) calls,
                    redisTotalMicros / (double) calls,
                    note);
        }
    }

    private final Map<String, List<Round>> rounds = new LinkedHashMap<>();

    static int rounds() {
        return Integer.getInteger("rounds", 5);
    }

    /** Measures each in turn, round after round, so that a noisy minute hits them all. The first round only warms up. */
    static Table interleaved(Map<String, Supplier<Round>> contenders) {
        Table table = new Table();
        for (int round = 0; round <= rounds(); round++) {
            for (Map.Entry<String, Supplier<Round>> contender : contenders.entrySet()) {
                Round result = contender.getValue().get();
                if (round > 0) {
                    table.add(contender.getKey(), result);
                }
            }
        }
        return table;
    }

    void add(String name, Round round) {
        rounds.computeIfAbsent(name, unused -> new ArrayList<>()).add(round);
    }

    double median(String name, ToDoubleFunction<Round> figure) {
        double[] all = sorted(name, figure);
        return all[all.length / 2];
    }

    /** The ratios are to the fastest of the baselines. */
    Table print(String title, String... baselines) {
        double base = Stream.of(baselines)
                .mapToDouble(name -> median(name, Round::perSecond))
                .max()
                .orElseThrow();
        System.out.printf(
                "%n### %s%n%n| | Thousands a second | Spread | Ratio | p50 us | p99 us | JVM us | Redis us | Admitted |%n"
                        + "|---|--:|--:|--:|--:|--:|--:|--:|---|%n",
                title);
        rounds.forEach((name, results) -> {
            double[] rates = sorted(name, Round::perSecond);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.1f | %,.1f to %,.1f | %.2f | %s | %s |%n",
                    name,
                    median(name, Round::perSecond) / 1000,
                    rates[0] / 1000,
                    rates[rates.length - 1] / 1000,
                    median(name, Round::perSecond) / base,
                    Stream.<ToDoubleFunction<Round>>of(
                                    Round::p50Micros, Round::p99Micros, Round::jvmMicros, Round::redisMicros)
                            .map(figure -> micros(median(name, figure)))
                            .collect(joining(" | ")),
                    results.stream().map(Round::note).distinct().collect(joining(", ")));
        });
        return this;
    }

    private double[] sorted(String name, ToDoubleFunction<Round> figure) {
        return requireNonNull(rounds.get(name)).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
    }

    private static String micros(double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
    }
}
