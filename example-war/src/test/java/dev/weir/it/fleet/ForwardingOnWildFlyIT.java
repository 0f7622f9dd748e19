package dev.weir.it.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With {@code proxy-address-forwarding}, WildFly believes the leftmost entry, which the client writes. */
class ForwardingOnWildFlyIT {
    @Test
    void aClientCannotChooseItsAddress() throws IOException {
        Path base = Local.folder("server");
        Files.writeString(
                Files.createDirectories(base.resolve("configuration")).resolve("forwarding.xml"),
                Files.readString(Local.project()
                                .resolve("server-config/wildfly/target/server/standalone/configuration/standalone.xml"))
                        .replace("<http-listener ", "<http-listener proxy-address-forwarding=\"true\" "));
        Path war = Wars.export(Wars.plain("root", "ratelimit.policy.p.paths=/limited\nratelimit.policy.p.rate=2/h")
                .addClass(PlainServlet.class));
        try (AppServer server = new AppServer(
                        "wildfly",
                        war,
                        Map.of("JAVA_TOOL_OPTIONS", "-Djboss.server.default.config=forwarding.xml"),
                        base)
                .ready("/")) {
            assertThat(Stream.of(
                                    "198.51.100.1, 203.0.113.7",
                                    "127.0.0.1, 203.0.113.7",
                                    "198.51.100.3, 203.0.113.7",
                                    "203.0.113.7, 203.0.113.8")
                            .map(hops -> server.http
                                    .with("X-Forwarded-For", hops)
                                    .get("/limited")
                                    .status()))
                    .containsExactly(200, 200, 429, 200);
        }
    }
}
