package dev.weir.it.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.it.probe.doubtful.AnnotatedEndpoint;
import dev.weir.it.probe.slots.Running;
import dev.weir.it.probe.slots.SlowServlet;
import dev.weir.it.probe.wrong.Lost;
import dev.weir.it.probe.wrong.NoBean;
import dev.weir.it.probe.wrong.Unused;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import dev.weir.testing.SharedRedis;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A limit that would not hold stops the deployment. */
class DeploymentIT extends ServerTest {
    private static final String LIMIT = "ratelimit.policy.all.paths=/limited\nratelimit.policy.all.rate=1/h\n";

    @ArquillianResource
    Deployer deployer;

    @Deployment(name = "right", managed = false, testable = false)
    static WebArchive right() {
        return Wars.plain("right", LIMIT).addClass(PlainServlet.class);
    }

    @Deployment(name = "misspelt", managed = false, testable = false)
    static WebArchive misspelt() {
        return Wars.plain("misspelt", LIMIT.replace("paths", "pahts")).addClass(PlainServlet.class);
    }

    @Deployment(name = "wrong-rate", managed = false, testable = false)
    static WebArchive wrongRate() {
        return Wars.probe("wrong-rate", Wars.probeSettings() + "ratelimit.policy.wrong.rate=5/mn\n", "web.xml");
    }

    @Deployment(name = "no-bean", managed = false, testable = false)
    static WebArchive noBean() {
        return Wars.withBeans(Wars.plain("no-bean", LIMIT).addClasses(PlainServlet.class, NoBean.class));
    }

    @Deployment(name = "strict", managed = false, testable = false)
    static WebArchive strict() {
        return Wars.plain("strict", LIMIT.replace("/limited", "/strict/limited") + "ratelimit.strict=true\n")
                .addClass(PlainServlet.class);
    }

    @Deployment(name = "lost", managed = false, testable = false)
    static WebArchive lost() {
        return Wars.withBeans(Wars.plain("lost", LIMIT).addClass(Lost.class));
    }

    @Deployment(name = "unused", managed = false, testable = false)
    static WebArchive unused() {
        return Wars.withBeans(Wars.plain("unused", LIMIT).addClasses(Unused.class, AnnotatedEndpoint.class));
    }

    @Deployment(name = "realm-form", managed = false, testable = false)
    static WebArchive realmForm() {
        return Wars.plain("realm-form", Login.recipe("account", "POST /j_security_check", "lower(param:j_username)"))
                .setWebXML("probe/form-web.xml");
    }

    @Deployment(name = "realm-basic", managed = false, testable = false)
    static WebArchive realmBasic() {
        return Wars.plain("realm-basic", Login.recipe("account", "/api/*", "basic"))
                .setWebXML("probe/basic-web.xml");
    }

    @Deployment(name = "claim", managed = false, testable = false)
    static WebArchive claim() {
        return Wars.plain("claim", LIMIT + "ratelimit.policy.all.key=claim:org");
    }

    @Deployment(name = "variable", managed = false, testable = false)
    static WebArchive variable() {
        return Wars.plain(
                "variable", LIMIT.replace("/limited", "/tenants/{id}/*") + "ratelimit.policy.all.key=param:id");
    }

    @Deployment(name = "twice", managed = false, testable = false)
    static WebArchive twice() {
        return Wars.plain("twice", LIMIT + "ratelimit.policy.all.paths=/other");
    }

    @Deployment(name = "password", managed = false, testable = false)
    static WebArchive password() {
        return Wars.plain(
                "password", LIMIT + "ratelimit.redis.url=" + SharedRedis.URL.replace("//", "//nobody:wrong@"));
    }

    @Deployment(name = "busy", managed = false, testable = false)
    static WebArchive busy() {
        return Wars.plain(
                        "busy",
                        Wars.redis()
                                + "ratelimit.redis.lease=1h\nratelimit.redis.timeout=10s\nratelimit.policy.busy.paths=/*\nratelimit.policy.busy.max-concurrent=1\n")
                .addClasses(SlowServlet.class, Running.class);
    }

    @Test
    void anUndeploymentReleasesTheSlotsOfRunningCalls() throws IOException {
        deployer.deploy("busy");
        Http http = new Http("http://" + Local.HOST + (SERVER.equals("tomcat") ? ":28080" : ":28180") + "/busy");
        try (InputStream running = http.open("/servlet/quiet").body()) {
            assertThat(SharedRedis.CLI.list("KEYS", "*{busy:*:slots")).hasSize(1);
            deployer.undeploy("busy");
            assertThat(SharedRedis.CLI.list("KEYS", "*{busy:*:slots")).isEmpty();
        }
    }

    @Test
    void theSameWarDeploysWithoutTheMistake() {
        assertThatCode(() -> deployer.deploy("right")).doesNotThrowAnyException();
        deployer.undeploy("right");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            misspelt   | did you mean ratelimit.policy.all.paths?
            wrong-rate | is no known unit
            no-bean    | @RateLimited would never fire on
            strict     | begins with the context path
            lost       | does not limit dev.weir.it.probe.wrong.Lost$Child
            unused     | no bean takes it up
            realm-form | is answered by the login in web.xml
            realm-basic | has its passwords checked by the login in web.xml
            claim      | has neither MicroProfile JWT nor
            variable   | write path:id
            twice      | which has the same name
            password   | Check the user and the password
            """)
    void aMistakeIsRefusedAndNamed(String name, String words) {
        long before = linesWith(words);
        assertThatThrownBy(() -> deployer.deploy(name))
                .hasMessageContaining(SERVER.equals("tomcat") ? "context failed to start" : words);
        Local.await("the server logs: " + words, ofSeconds(10), () -> linesWith(words) > before);
        if (name.equals("unused")) {
            assertThat(linesWith("Tomcat does not intercept a WebSocket") > 0).isEqualTo(SERVER.equals("tomcat"));
        }
    }

    /** Tomcat keeps a log for each host and day, and a deployment's failure may be in any of them. */
    private static List<Path> logFiles() {
        return Local.io(() -> {
            try (Stream<Path> logs =
                    Files.list(Path.of(SERVER.equals("tomcat") ? "target/tomcat/logs" : "target/wildfly/log"))) {
                return logs.toList();
            }
        });
    }

    private static long linesWith(String words) {
        return logFiles().stream()
                .flatMap(log -> Local.io(() -> Files.readAllLines(log, ISO_8859_1)).stream())
                .filter(line -> line.contains(words))
                .count();
    }
}
