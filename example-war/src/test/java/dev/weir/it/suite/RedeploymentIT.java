package dev.weir.it.suite;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.PlainServlet;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.OperateOnDeployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

class RedeploymentIT extends ServerTest {
    private static final RedisProcess REDIS = new RedisProcess().start();

    @ArquillianResource
    Deployer deployer;

    /** Stays deployed, and reports on the server. */
    @Deployment(name = "witness", testable = false)
    static WebArchive witness() {
        return Wars.plain("witness", "").addClass(PlainServlet.class);
    }

    @Deployment(name = "again", managed = false, testable = false)
    static WebArchive again() {
        return Wars.withBeans(Wars.plain("again", """
                ratelimit.policy.all.paths=/limited
                ratelimit.policy.all.rate=1/h
                ratelimit.admin.role=operator
                ratelimit.redis.timeout=5s
                ratelimit.redis.url=""" + REDIS.url()).addClass(PlainServlet.class));
    }

    @Test
    @OperateOnDeployment("witness")
    void tenRedeploymentsRefillNothingAndLeaveNothingBehind(@ArquillianResource URL url) throws IOException {
        Http server = new Http(Wars.client(url).base().replace("/witness", ""));
        Supplier<List<String>> counts = () -> List.of(
                server.get("/witness/threads").body(),
                server.get("/witness/mbeans").body());
        List<String> before = counts.get();
        try (RedisCli cli = new RedisCli(REDIS.port)) {
            for (int i = 0; i < 10; i++) {
                deployer.deploy("again");
                assertThat(server.get("/again/limited").status()).isEqualTo(i == 0 ? 200 : 429);
                assertThat(cli.otherClients()).isPositive();
                assertThat(counts.get()).isNotEqualTo(before);
                deployer.undeploy("again");
            }
            Local.await("no connection is left", ofSeconds(10), () -> cli.otherClients() == 0);
        }
        Local.await("threads and MBeans are as before", ofSeconds(10), () -> before.equals(counts.get()));
        if (SERVER.equals("tomcat")) {
            try (Stream<Path> logs = Files.list(Path.of("target/tomcat/logs"))) {
                assertThat(logs.flatMap(log -> Local.io(() -> Files.readAllLines(log)).stream())
                                .filter(line -> line.contains("again")))
                        .isNotEmpty()
                        // Weld does not wait for its own threads to end, and Tomcat sometimes sees one.
                        .noneMatch(line -> line.contains("memory leak") && !line.contains("[weld-"));
            }
            // The JDK holds on to the type of the last record component that it linked. Let that be the witness's.
            server.get("/witness/record");
            Http manager = server.signedIn("operator", "secret");
            Local.await(
                    "no class loader is left",
                    ofSeconds(20),
                    () -> manager.get("/manager/text/findleaks?statusLine=true")
                            .body()
                            .matches("(?s)OK(?!.*/again).*"));
        }
    }
}
