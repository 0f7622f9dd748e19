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

/** The rounds of one case, printed as medians with their spread and their ratio to a baseline. */
final class Table {
    /** Latencies are NaN where they were not measured. */
    record Round(double perSecond, double p50Micros, double p99Micros, String note) {
        Round(double perSecond) {
            this(perSecond, Double.NaN, Double.NaN, "");
        }
    }

    private static final int ROUNDS = Integer.getInteger("rounds", 7);

    private final Map<String, List<Round>> rounds = new LinkedHashMap<>();

    /** Measures each in turn, round after round, so that a noisy minute hits them all. The first round only warms up. */
    static Table interleaved(Map<String, Supplier<Round>> contenders) {
        Table table = new Table();
        for (int round = 0; round <= ROUNDS; round++) {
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

    void print(String title, String baseline) {
        double base = sorted(requireNonNull(rounds.get(baseline)), Round::perSecond)[
                rounds.get(baseline).size() / 2];
        System.out.printf(
                "%n### %s%n%n| | Thousands a second | Spread | Ratio | p50 us | p99 us | Admitted |%n|---|--:|--:|--:|--:|--:|---|%n",
                title);
        rounds.forEach((name, results) -> {
            double[] rates = sorted(results, Round::perSecond);
            int middle = rates.length / 2;
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.1f | %,.1f to %,.1f | %.2f | %s | %s | %s |%n",
                    name,
                    rates[middle] / 1000,
                    rates[0] / 1000,
                    rates[rates.length - 1] / 1000,
                    rates[middle] / base,
                    micros(sorted(results, Round::p50Micros)[middle]),
                    micros(sorted(results, Round::p99Micros)[middle]),
                    results.stream().map(Round::note).distinct().collect(joining(", ")));
        });
    }

    private static double[] sorted(List<Round> results, ToDoubleFunction<Round> figure) {
        return results.stream().mapToDouble(figure).sorted().toArray();
    }

    private static String micros(double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, value < 10 ? "%.1f" : "%,.0f", value);
    }
}
