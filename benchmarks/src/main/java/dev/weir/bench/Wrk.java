package dev.weir.bench;

import dev.weir.testing.Local;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Loads a server flat out, with the program {@code wrk}. */
final class Wrk {
    private Wrk() {}

    static Table.Round load(String url, int connections, Duration length, String... options) {
        String report = Local.run(Stream.concat(
                        Stream.of("wrk", "-t1", "-c" + connections, "-d" + length.toSeconds(), "--latency", url),
                        Stream.of(options))
                .toArray(String[]::new));
        return new Table.Round(
                Long.parseLong(find("(\\d+) requests in", report).group(1)),
                Double.parseDouble(find("Requests/sec:\\s+([\\d.]+)", report).group(1)),
                percentile(report, 50),
                percentile(report, 99),
                Double.NaN,
                Double.NaN,
                report.contains("Non-2xx") ? "WRONG: some refused" : "all");
    }

    private static MatchResult find(String regex, String report) {
        return Pattern.compile(regex).matcher(report).results().findFirst().orElseThrow();
    }

    private static double percentile(String report, int which) {
        MatchResult line = find(" " + which + "%\\s+([\\d.]+)(us|ms|s)", report);
        return Double.parseDouble(line.group(1))
                * Math.pow(1000, List.of("us", "ms", "s").indexOf(line.group(2)));
    }
}
