package dev.weir.cli;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runnable JAR, outside the checkout, on the logs that real servers write while they run the example. */
class ServersLogsIT {
    private static final String PATTERN =
            "%h %l %u %t &quot;%r&quot; %s %b &quot;-&quot; &quot;-&quot; &quot;XFF&quot;";
    private static final Map<String, String> SETTINGS = Map.of(
            "RATELIMIT_TRUSTED_PROXIES", "loopback",
            "RATELIMIT_POLICY_TRIED_PATHS", "/api/store, /api/missing",
            "RATELIMIT_POLICY_TRIED_RATE", "7/h",
            "RATELIMIT_POLICY_TRIED_REFUND_ON", "404");

    private static void turnAccessLogOn(String server, Path base) throws IOException {
        if (server.equals("tomcat")) {
            Files.writeString(
                    Files.createDirectories(base.resolve("conf/Catalina/localhost"))
                            .resolve("ROOT.xml"),
                    "<Context><Valve className=\"org.apache.catalina.valves.AccessLogValve\" directory=\"access\" buffered=\"false\" pattern=\""
                            + PATTERN.replace("XFF", "%{X-Forwarded-For}i") + "\"/></Context>");
        } else {
            Path standard = Local.project()
                    .resolve("server-config/wildfly/target/server/standalone/configuration/standalone.xml");
            Files.writeString(
                    Files.createDirectories(base.resolve("configuration")).resolve("logged.xml"),
                    Files.readString(standard)
                            .replace(
                                    "<http-invoker ",
                                    "<access-log directory=\"" + base.resolve("access") + "\" pattern=\""
                                            + PATTERN.replace("XFF", "%{i,X-Forwarded-For}") + "\"/><http-invoker "));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "wildfly"})
    void aReplayFindsTheRefusalsThatHappened(String name, @TempDir Path outside) throws IOException {
        Path base = Local.folder("server");
        turnAccessLogOn(name, base);
        Map<String, String> environment = new HashMap<>(SETTINGS);
        environment.put("JAVA_TOOL_OPTIONS", "-Djboss.server.default.config=logged.xml");
        Random random = new Random(3);
        long refused = 0;
        try (AppServer server = new AppServer(
                        name, Local.project().resolve("example-war/target/example.war"), environment, base)
                .ready("/example.js")) {
            for (int i = 0; i < 120; i++) {
                Http client = server.http.with("X-Forwarded-For", "192.0.2." + random.nextInt(8));
                refused += client.get(random.nextInt(3) == 0 ? "/api/missing" : "/api/store")
                                        .status()
                                == 429
                        ? 1
                        : 0;
                // A server logs a request after it has answered, and the lines of one second have no other order.
                Local.sleep(ofMillis(20));
            }
            Local.await(
                    "the log is written",
                    ofSeconds(20),
                    () -> Local.run(
                                    "sh",
                                    "-c",
                                    "cat \"$0\"/* | grep -c /api/",
                                    base.resolve("access").toString())
                            .strip()
                            .equals("120"));
        }
        Path settings =
                Cli.file(SETTINGS.entrySet().stream().map(Object::toString).collect(joining("\n")));
        Path jar = Files.copy(Path.of("target/weir-cli.jar"), outside.resolve("weir-cli.jar"));

        assertThat(refused).isPositive();
        assertThat(Local.run(
                        "sh",
                        "-c",
                        "cd \"$0\" && cat \"$1\"/* | gzip | java -jar \"$2\" replay --settings \"$3\" --json -",
                        outside.toString(),
                        base.resolve("access").toString(),
                        jar.toString(),
                        settings.toString()))
                .contains("\"unreadable\":0", "\"admitted\":" + (120 - refused) + ",\"refused\":" + refused + ",");
    }
}
