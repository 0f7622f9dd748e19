package dev.weir.bench;

import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The example on Tomcat under wrk. Its search passes two policies with three rates, raised so that none refuses. */
final class HttpBench {
    private static final String PATH = "/api/search";
    private static final Pattern RATE = Pattern.compile("Requests/sec:\\s+([\\d.]+)");
    private static final Duration WARM_UP = Duration.ofSeconds(40);
    private static final Duration ROUND = Duration.ofSeconds(4);

    private HttpBench() {}

    static void run() {
        Path war = Local.project().resolve("example-war/target/example.war");
        Map<String, String> inMemory = Map.of(
                "RATELIMIT_POLICY_EVERYONE_RATE",
                "1000000/s",
                "RATELIMIT_POLICY_SEARCH_RATE",
                "1000000/s burst 1000000, 1000000000/month");
        try (RedisProcess redis = new RedisProcess().start()) {
            Map<String, String> onRedis = new HashMap<>(inMemory);
            onRedis.putAll(Map.of(
                    "RATELIMIT_REDIS_URL",
                    redis.url(),
                    "RATELIMIT_REDIS_TIMEOUT",
                    "3s",
                    "RATELIMIT_ON_STORE_FAILURE",
                    "deny"));
            try (AppServer without = new AppServer("tomcat", Local.io(() -> withoutWeir(war)), Map.of());
                    AppServer memory = new AppServer("tomcat", war, inMemory);
                    AppServer shared = new AppServer("tomcat", war, onRedis)) {
                Stream.of(without, memory, shared).forEach(server -> wrk(server.ready(PATH), WARM_UP));
                Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
                rounds.put("Without Weir", () -> wrk(without, ROUND));
                rounds.put("Weir in memory", () -> wrk(memory, ROUND));
                rounds.put("Weir on Redis", () -> wrk(shared, ROUND));
                Table.interleaved(rounds).print("The example on Tomcat, 64 connections", "Without Weir");
            }
        }
    }

    private static Path withoutWeir(Path war) throws IOException {
        Path copy = Files.copy(war, Local.folder("war").resolve("without.war"));
        try (FileSystem zip = FileSystems.newFileSystem(copy);
                Stream<Path> libraries = Files.list(zip.getPath("WEB-INF/lib"))) {
            for (Path library : libraries.toList()) {
                Files.delete(library);
            }
            Files.delete(zip.getPath("WEB-INF/classes/dev/weir/example/ReportsEnvelope.class"));
        }
        return copy;
    }

    private static Table.Round wrk(AppServer server, Duration length) {
        String report =
                Local.run("wrk", "-t1", "-c64", "-d" + length.toSeconds(), "--latency", server.http.base() + PATH);
        double perSecond = Double.parseDouble(
                RATE.matcher(report).results().findFirst().orElseThrow().group(1));
        return new Table.Round(
                perSecond,
                percentile(report, 50),
                percentile(report, 99),
                report.contains("Non-2xx") ? "WRONG: some refused" : "all");
    }

    private static double percentile(String report, int which) {
        MatchResult line = Pattern.compile(" " + which + "%\\s+([\\d.]+)(us|ms|s)")
                .matcher(report)
                .results()
                .findFirst()
                .orElseThrow();
        return Double.parseDouble(line.group(1))
                * Math.pow(1000, List.of("us", "ms", "s").indexOf(line.group(2)));
    }
}
