package dev.weir.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.internal.support.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Logs as servers and containers really write them. Each has four requests, three of them from one address. */
class RealLogsTest {
    private static final Path TWO_A_MINUTE = Cli.settings("all.paths=/api/*", "all.rate=2/min");
    private static final String COMBINED =
            "IP - - [31/Jan/2030:18:00:0SEC +0000] \"GET /api/orders HTTP/1.1\" 200 512 \"-\" \"curl/8\"";

    private static String linesOf(String form, String address) {
        return IntStream.range(0, 4)
                .mapToObj(i -> form.replace("SEC", Integer.toString(i))
                                .replaceAll("\\bIP\\b", i == 3 ? "198.51.100.9" : address)
                                .replace("TAB", "\t")
                        + "\n")
                .collect(joining());
    }

    private static void assertOneOfFourIsRefused(Path settings, String log) {
        Cli replay = Cli.replay(settings, "--json", Cli.file(log));
        assertThat(replay.out() + replay.err())
                .startsWith(
                        "{\"lines\":4,\"unreadable\":0,\"policies\":[{\"name\":\"all\",\"admitted\":3,\"refused\":1,");
    }

    static Stream<String> forms() {
        return """
            IP - [31/Jan/2030:18:00:0SEC +0000] "GET /api/orders HTTP/1.1" 200 512 "-" "curl/8"
            IP - - [31/Jan/2030:18:00:0SEC +0000] "GET /api/orders HTTP/1.1" 200 512 "-" "cu
            IP:50000 [31/Jan/2030:18:00:0SEC.120] web~ shop/node1 0/0/1/8/9 200 512 - - ---- 1/1/0/0/0 0/0 {a|b} "GET https://shop.example/api/orders HTTP/2.0"
            IP:50000 [31/Jan/2030:18:00:0SEC.120] web shop/<NOSRV> 0/-1/-1/-1/0 -1 0 - - CC-- 1/1/0/0/0 0/0 "GET /api/orders HTTP/1.1"
            h2 2030-01-31T18:00:0SEC.1Z app/lb/50dc IP:50718 - -1 -1 -1 503 - 34 366 "GET https://shop.example:443/api/orders HTTP/2.0" "curl" - - arn "Root=1"
            [2030-01-31T18:00:0SEC.120Z] "GET /api/orders HTTP/1.1" 200 - 0 512 9 8 "10.9.9.SEC,IP" "curl/8" "id" "shop.example" "192.0.2.20:8080"
            [2030-01-31T18:00:0SEC.120Z] "GET /api/orders HTTP/1.1" 200 - via_upstream - "-" 0 512 9 8 "-" "curl/8" "id" "shop" "192.0.2.20:80" outbound|80||shop 10.0.0.1:1 10.0.0.2:80 IP - default
            {"start_time":"2030-01-31T18:00:0SEC.120Z","method":"GET","x-envoy-origin-path":"/api/orders","response_code":200,"downstream_remote_address":"IP",":authority":"shop.example"}
            {"ClientIP":"IP","ClientRequestMethod":"GET","ClientRequestURI":"/api/orders?a=1","EdgeResponseStatus":200,"EdgeStartTimestamp":189611280SEC000000000}
            {"ClientHost":"192.0.2.5SEC,192.0.2.60","ClientAddr":"IP","DownstreamStatus":200,"RequestMethod":"GET","RequestPath":"/api/orders","StartUTC":"2030-01-31T18:00:0SEC.12Z","time":"2030-01-31T19:0SEC:00Z"}
            {"ts":189611280SEC.25,"request":{"remote_ip":"IP","method":"GET","host":"192.0.2.1","uri":"/api/orders","headers":{}},"user_id":"","status":0}
            {"host":"IP","logicalUserName":"-","user":"-","time":"[31/Jan/2030:18:00:0SEC +0000]","request":"GET /api/orders HTTP/1.1","statusCode":"200","size":"5"}
            {"date":"2030-01-31","time":"18:00:0SEC","c-ip":"IP","cs-method":"GET","cs-uri-stem":"/api/orders","sc-status":"200"}
            """.lines();
    }

    @ParameterizedTest
    @MethodSource("forms")
    void eachFormIsReadBareAndInEachWrapper(String form) {
        for (String address : List.of("203.0.113.7", "2001:db8:4538:1:bcf4:5264:e01c:f215")) {
            String log = linesOf(form, address);
            for (String prefix : List.of(
                    "",
                    "web-1  | ",
                    "\u001b[36mweb_1 |\u001b[0m ",
                    "2030-01-31T18:00:00.5Z stdout F ",
                    "2030-01-31T18:00:00.5Z ",
                    "[pod/web-7/app] ",
                    "Jan 31 18:00:00 lb1 web[7]: ")) {
                assertOneOfFourIsRefused(TWO_A_MINUTE, log.replaceAll("(?m)^", prefix));
            }
            assertOneOfFourIsRefused(
                    TWO_A_MINUTE,
                    log.lines()
                            .map(line -> Json.write(Json.object(
                                            "log", line + "\n", "stream", "stdout", "time", "2030-01-31T18:00:00Z"))
                                    + "\n")
                            .collect(joining()));
        }
    }

    @Test
    void aLineThatKubernetesHasCutIsJoined() {
        assertOneOfFourIsRefused(
                TWO_A_MINUTE,
                linesOf(
                        "2030-01-31T18:00:00Z stdout P "
                                + COMBINED.replace("/api/or", "/api/or\n2030-01-31T18:00:00Z stdout F "),
                        "203.0.113.7"));
    }

    @Test
    void aW3cLogNamesItsOwnFieldsAndIsInUtc() {
        String iis =
                "#Software: IIS\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status\n"
                        + linesOf("2030-01-31 18:00:0SEC 192.0.2.20 GET /api/orders - IP curl/8 200", "203.0.113.7");
        assertOneOfFourIsRefused(TWO_A_MINUTE, iis);
        assertOneOfFourIsRefused(TWO_A_MINUTE, iis.replaceAll("(?m)^", "web-1 | "));
        assertOneOfFourIsRefused(
                TWO_A_MINUTE,
                "#Version: 1.0\n#Fields: date time c-ip cs-method cs(Host) cs-uri-stem sc-status\n"
                        + linesOf(
                                "2030-01-31TAB18:00:0SECTABIPTABGETTABcdn.exampleTAB/api/ordersTAB200"
                                        .replace("TABIPTAB", "\tIP\t"),
                                "203.0.113.7"));
        assertThat(Cli.replay(TWO_A_MINUTE, "--zone", "Asia/Tokyo", Cli.file(iis))
                        .out())
                .contains("from 2030-01-31 18:00:00")
                .doesNotContain("--zone");
    }

    @Test
    void aTimeWithoutAnOffsetIsUtcUnlessAZoneIsGiven() {
        Path log = Cli.file(linesOf(COMBINED.replace(" +0000", ""), "203.0.113.7"));
        assertThat(Cli.replay(TWO_A_MINUTE, log).out()).contains("from 2030-01-31 18:00:00", "taken as UTC", "--zone");
        assertThat(Cli.replay(TWO_A_MINUTE, "--zone", "Europe/Berlin", log).out())
                .contains("from 2030-01-31 17:00:00")
                .doesNotContain("taken as UTC");
    }

    @Test
    void tomcatsJsonHasTheForwardedAddress() {
        assertOneOfFourIsRefused(
                Cli.settings("all.paths=/*", "all.rate=2/min", "ratelimit.trusted-proxies=loopback"),
                linesOf(
                        "{\"host\":\"127.0.0.1\",\"time\":\"[31/Jan/2030:18:00:0SEC +0000]\",\"request\":\"GET /a HTTP/1.1\",\"requestHeaders\":{\"X-Forwarded-For\":\"IP\"}}",
                        "203.0.113.7"));
    }

    @Test
    void aRedactedHeaderIsNoKey() {
        String log = linesOf(
                "{\"ts\":189611280SEC,\"request\":{\"remote_ip\":\"IP\",\"method\":\"GET\",\"uri\":\"/a\",\"headers\":{\"Authorization\":[\"REDACTED\"]}}}",
                "203.0.113.7");
        assertThat(Cli.replay(
                                Cli.settings("all.paths=/*", "all.rate=2/min", "all.key=header:Authorization"),
                                Cli.file(log))
                        .out())
                .contains("cannot be replayed");
    }

    @Test
    void aFailedLoginIsNotItsUsersAndAnEscapedNameIsRead() {
        String alice = COMBINED.replace("SEC", "0").replace("IP - -", "203.0.113.7 - alice") + "\n";
        Path settings = Cli.settings("all.paths=/*", "all.rate=2/min", "all.key=user", "all.exempt=user:josé");
        assertThat(Cli.replay(
                                settings,
                                Cli.file(alice.replace(" 200 ", " 401 ").repeat(2)
                                        + alice
                                        + alice.replace("alice", "jos\\xC3\\xA9")
                                                .repeat(5)))
                        .out())
                .contains("Refuses 0 of 3 requests");
    }
}
