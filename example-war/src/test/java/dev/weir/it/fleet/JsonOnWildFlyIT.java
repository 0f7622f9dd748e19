package dev.weir.it.fleet;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.json.JsonApi;
import dev.weir.it.probe.json.UsesJackson;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Adding Weir changes no application's JSON, whichever provider WildFly had chosen for it. */
@Tag("wide")
class JsonOnWildFlyIT {
    private static final String PREFERS_JACKSON = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0"><context-param>
              <param-name>resteasy.preferJacksonOverJsonB</param-name><param-value>true</param-value>
            </context-param></web-app>""";

    @Test
    void theOutputIsTheSameWithAndWithoutWeir() throws IOException {
        Map<String, UnaryOperator<WebArchive>> applications = Map.of(
                "jsonb", war -> war,
                "annotated", war -> war.addClass(UsesJackson.class),
                "library",
                        war -> war.addAsLibrary(ShrinkWrap.create(JavaArchive.class, "model.jar")
                                .addClass(UsesJackson.class)),
                "stated", war -> war.setWebXML(new StringAsset(PREFERS_JACKSON)));
        Path root = Wars.export(Wars.plain("root", "").addClass(JsonApi.class));
        try (AppServer server = new AppServer("wildfly", root, Map.of()).ready("/thing")) {
            assertThat(server.http.get("/thing").body()).as("deployed at boot").isEqualTo("{\"name\":\"x\"}");
            assertThat(server.log()).doesNotContain("ERROR");
            for (var application : applications.entrySet()) {
                String name = application.getKey();
                String without = output(
                        server, application.getValue().apply(ShrinkWrap.create(WebArchive.class, name + "-alone.war")));
                assertThat(without)
                        .as(name)
                        .isEqualTo(name.equals("jsonb") ? "{\"name\":\"x\"}" : "{\"name\":\"x\",\"nothing\":null}");
                assertThat(output(server, application.getValue().apply(Wars.plain(name, ""))))
                        .as(name)
                        .isEqualTo(without);
            }
        }
    }

    @Test
    void aServerThatPrefersJacksonKeepsItForAWarThatIsDeployedAtBoot() throws IOException {
        Path base = Local.folder("server");
        Path standard =
                Local.project().resolve("server-config/wildfly/target/server/standalone/configuration/standalone.xml");
        Files.writeString(
                Files.createDirectories(base.resolve("configuration")).resolve("jackson.xml"),
                Files.readString(standard)
                        .replaceFirst(
                                "(<subsystem xmlns=\"urn:jboss:domain:jaxrs[^\"]*\")/>",
                                "$1><resteasy-prefer-jackson-over-jsonb>true</resteasy-prefer-jackson-over-jsonb></subsystem>"));
        Path war = Wars.export(Wars.plain("root", "").addClass(JsonApi.class));
        try (AppServer server = new AppServer(
                        "wildfly", war, Map.of("JAVA_TOOL_OPTIONS", "-Djboss.server.default.config=jackson.xml"), base)
                .ready("/thing")) {
            assertThat(server.http.get("/thing").body()).isEqualTo("{\"name\":\"x\",\"nothing\":null}");
        }
    }

    private static String output(AppServer server, WebArchive war) throws IOException {
        Files.move(
                Wars.export(war.addClass(JsonApi.class)),
                server.base.resolve("deployments").resolve(war.getName()));
        String path = "/" + war.getName().replace(".war", "/thing");
        Local.await(
                path + " is deployed",
                ofMinutes(1),
                () -> server.http.get(path).body().startsWith("{"));
        return server.http.get(path).body();
    }
}
