package dev.weir.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Local;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
    private static final long START = 1_900_000_020;
    private static final DateTimeFormatter COMMON =
            DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US).withZone(ZoneOffset.ofHours(-7));
    private static final String COMBINED = "IP - - [TIME] \"GET /api/a?b=1 HTTP/1.1\" 200 5 \"-\" \"curl \\\"8\\\"\"";

    private record Hit(long second, int caller) {
        String as(String form) {
            Instant time = Instant.ofEpochSecond(second);
            return form.replace("IP", "198.51." + caller / 250 + "." + caller % 250)
                    .replace("TIME", COMMON.format(time))
                    .replace("ISO", time.toString())
                    .replace("EPOCH", Long.toString(second));
        }
    }

    private final Random random = new Random(7);
    private final List<Hit> hits = IntStream.range(0, 20_000)
            .mapToObj(i -> new Hit(START + i / 10, (int) (2000 * Math.pow(random.nextDouble(), 4))))
            .toList();

    private static Path settings(String... more) {
        return Cli.settings(Stream.concat(
                        Stream.of("api.paths=/api/*", "api.rate=10/min", "ratelimit.trusted-proxies=10.0.0.0/8"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private static Path log(List<Hit> some, String form) {
        return Cli.file(some.stream().map(hit -> hit.as(form) + "\n").collect(joining()));
    }

    private static String line(int second, String user, String request, int status) {
        return "192.0.2.1 - " + user + " [" + COMMON.format(Instant.ofEpochSecond(START + second)) + "] \"" + request
                + " HTTP/1.1\" " + status + " 5\n";
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " <- ", quoteCharacter = '`', textBlock = """
            IP - - [TIME] "GET /api/a HTTP/1.1" 200 5 <- common
            IP - Ann Lee [TIME] "GET /api/a HTTP/1.1" 200 - "http://x/" "10.1.1.1" 0.003 "10.9.9.9:8080" <- combined
            shop.example:443 IP - - [TIME] "GET /api/a HTTP/2.0" 200 5 "-" "curl" <- common
            10.0.0.1 - - [TIME] "GET /api/a HTTP/1.1" 200 5 "-" "curl" "1.2.3.4, IP" <- common
            IP, 10.0.0.2 10.0.0.1 - - [ISO] "GET /api/a HTTP/1.1" 200 5 <- common
            h2 ISO app/lb/50dc IP:2817 10.0.0.1:80 0.0 0.0 0.0 200 200 34 366 "GET https://shop.example:443/api/a HTTP/2.0" "curl" - - arn "Root=1" <- alb
            {"@timestamp":"ISO","remote_addr":"10.0.0.1","http_x_forwarded_for":"IP","request":"GET /api/a HTTP/1.1","status":"200"} <- json
            {"ts":EPOCH.25,"request":{"remote_ip":"IP","method":"GET","uri":"/api/a","headers":{"Accept":["*"]}},"status":200} <- json
            200 IP, 10.0.0.2 [TIME] 10.0.0.1 GET /api/a?b <- %s %{X-Forwarded-For}i %t %a %m %U%q
            [TIME] IP 10.0.0.1 "GET /api/a HTTP/1.1" <- %t %{i,X-Forwarded-For} %h &quot;%r&quot;
            EPOCH.000|IP|GET|/api/a|200 <- $msec|$remote_addr|$request_method|$request_uri|$status
            TIME IP "GET /api/a HTTP/1.1" <- $time_local $remote_addr "$request"
            """)
    void eachFormGivesWhatAPlainCountGives(String form, String format) {
        Map<List<Long>, Long> byMinute = hits.stream()
                .collect(Collectors.groupingBy(
                        hit -> List.of(hit.second / 60, (long) hit.caller), Collectors.counting()));
        long refused = byMinute.values().stream()
                .mapToLong(count -> Math.max(0, count - 10))
                .sum();
        long callers = byMinute.keySet().stream()
                .filter(key -> byMinute.get(key) > 10)
                .map(key -> key.get(1))
                .distinct()
                .count();

        assertThat(Cli.replay(
                                settings("api.algorithm=calendar", "api.mode=shadow"),
                                "--json",
                                "--format",
                                format,
                                log(hits, form))
                        .out())
                .startsWith(
                        "{\"lines\":20000,\"unreadable\":0,\"policies\":[{\"name\":\"api\",\"admitted\":%d,\"refused\":%d,\"callersRefused\":%d,"
                                .formatted(20_000 - refused, refused, callers))
                .contains("\"all\":" + Collections.max(byMinute.values()));
    }

    @Test
    void disorderSeveralFilesAndOtherLineEndingsChangeNothing() throws IOException {
        String sorted = Cli.replay(settings(), "--json", log(hits, COMBINED)).out();
        IdentityHashMap<Hit, Integer> delays = new IdentityHashMap<>();
        hits.forEach(hit -> delays.put(hit, random.nextInt(301)));
        List<Hit> shuffled = hits.stream()
                .sorted(Comparator.comparingLong(hit -> hit.second + delays.get(hit)))
                .toList();
        List<List<Hit>> nodes = List.copyOf(shuffled.stream()
                .collect(Collectors.groupingBy(hit -> random.nextInt(3)))
                .values());
        Path zipped = Local.folder("cli").resolve("access.log.1.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            Files.copy(log(nodes.get(0), COMBINED), out);
        }
        Path windows = Cli.file("\uFEFF"
                + Files.readString(log(nodes.get(1), COMBINED))
                        .replace("\n", "\r\n\r\n")
                        .strip());
        Path oldMac = Cli.file(Files.readString(log(nodes.get(2), COMBINED)).replace('\n', '\r'));

        String place = "\"line \\d+ of [^\"]*\"";
        assertThat(Cli.replay(settings(), "--json", zipped, windows, oldMac, Cli.file(""))
                        .out()
                        .replaceAll(place, ""))
                .isEqualTo(sorted.replaceAll(place, ""))
                .doesNotContain("\"refused\":0,");
    }

    @Test
    void aLastLineThatIsCutAnywhereIsUnreadableAndNotMisread() {
        String whole = new Hit(START, 1).as("10.0.0.1 - - [TIME] \"GET /api/a HTTP/1.1\" 200 5 \"-\" \"curl\" \"IP\"");
        Path settings = settings();
        for (int length = 1; length < whole.length(); length += 3) {
            assertThat(Cli.replay(settings, "--json", Cli.file(whole + "\n" + whole.substring(0, length)))
                            .out())
                    .startsWith("{\"lines\":2,\"unreadable\":1,");
        }
    }

    @Test
    void whatCannotBeReadIsShownAsTextAndAFileOfItIsAnError() throws IOException {
        String hostile = "<script>\u001b[2J\u202e\n";
        Path page = Local.folder("cli").resolve("report.html");
        Path log = Cli.file(hostile + "x".repeat(200_000) + "\n"
                + line(0, "<img>", "GET /api/a", 200).repeat(11));
        Cli replay = Cli.replay(settings("api.key=user"), "--html", page, log);
        assertThat(replay.out())
                .contains("13 lines", "2 unreadable", "line 1: <script>\\u001b[2J\\u202e", "user=%3cimg%3e: 1 of 11");
        assertThat(Files.readString(page))
                .contains("&lt;script&gt;", "<svg")
                .doesNotContain("<script", "<img", "\u001b");

        Cli none = Cli.replay(settings(), log, Cli.file(hostile));
        assertThat(none.exit()).isOne();
        assertThat(none.err())
                .contains("no line can be read", "\"GET /api/orders HTTP/1.1\"")
                .doesNotContain("\u001b");
        assertThat(Cli.replay(settings(), "--html", log, log).exit()).isEqualTo(2);
    }

    @Test
    void itSaysWhatALogCannotShow() {
        Path settings = Cli.settings(
                "keyed.paths=/*",
                "keyed.key=header:X-Api-Key|ip",
                "keyed.rate=1/h",
                "users.paths=/api/*",
                "users.key=user",
                "users.rate=1/h",
                "fine.paths=/*",
                "fine.rate=1/100ms",
                "plain.paths=/*",
                "plain.rate=30/h",
                "slots.paths=/*",
                "slots.max-concurrent=1");
        assertThat(Cli.replay(
                                settings,
                                Cli.file(
                                        line(0, "-", "GET /api/a", 200).repeat(40) + line(1, "ann", "GET /admin", 200)))
                        .out())
                .contains(
                        "cannot be replayed: it counts by header:x-api-key|ip",
                        "cannot be replayed: it counts by user",
                        "whole seconds, which cannot judge 1/100ms",
                        "it limits calls at once",
                        "Refuses 11 of 41 requests",
                        "192.0.2.1, which is probably a proxy");
    }

    @Test
    void statusesRefundAndTheContextPathIsLeftOut() {
        Path settings = Cli.settings("login.paths=POST /login", "login.rate=2/h", "login.refund-on=2xx");
        Path log = Cli.file(line(0, "-", "POST /shop/login", 200).repeat(5)
                + line(1, "-", "POST /shop/login", 401).repeat(3)
                + line(2, "-", "POST /login", 401));
        assertThat(Cli.replay(settings, "--context-path", "shop/", log).out())
                .contains("Refuses 1 of 8", "Outside the context path: 1 line");
    }

    @Test
    void aSuggestionIsCleanSettingsThatSpareAllButOneInAThousand() {
        Path log = log(hits, COMBINED);
        String out = Cli.replay(settings(), "--suggest", log).out();
        String suggested = out.substring(out.indexOf("\n# "));
        assertThat(suggested).contains("ratelimit.policy.api.mode=shadow", "would still refuse ip=198.51.0.0:");
        assertThat(Cli.run("check", Cli.file(suggested)).exit()).isZero();
        assertThat(Cli.replay(Cli.file(suggested), "--json", log).out()).contains("\"callersRefused\":1,");
    }
}
