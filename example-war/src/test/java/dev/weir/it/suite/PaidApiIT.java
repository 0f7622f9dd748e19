package dev.weir.it.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import dev.weir.testing.RedisProcess;
import jakarta.json.JsonObject;
import java.net.URL;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The example's paid API, from an API key to the export. */
class PaidApiIT extends ServerTest {
    private static RedisProcess redis;

    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        redis = new RedisProcess().start();
        return Wars.example("ratelimit.redis.url=" + redis.url()
                        + "\nratelimit.redis.timeout=3s\nratelimit.policy.everyone.rate=1000/h\n")
                .setWebXML("probe/web.xml");
    }

    @AfterAll
    static void stopRedis() {
        redis.close();
    }

    private static String prices(Http customer) {
        return json(customer.get("/api/usage")).getJsonArray("policies").getValuesAs(JsonObject.class).stream()
                .filter(policy -> policy.getString("name").equals("prices"))
                .map(policy -> policy.getJsonArray("limits").getJsonObject(0))
                .map(limit -> limit.getString("rate") + " " + limit.getInt("limit") + " " + limit.getInt("used") + " "
                        + limit.getInt("remaining"))
                .collect(joining());
    }

    @Test
    void aCustomerHasItsOwnLimitSeesItsOwnUsageAndIsBilled() {
        Http nobody = Wars.client(url);
        Http acme = nobody.with("X-Api-Key", "demo-acme");
        Http globex = nobody.with("X-Api-Key", "demo-globex");
        assertThat(acme.statuses("/api/prices", 3)).containsOnly(200);
        assertThat(nobody.with("X-Api-Key", "made-up").get("/api/prices").status())
                .isEqualTo(403);
        assertThat(Stream.of(acme, acme, globex, nobody).map(PaidApiIT::prices))
                .containsExactly("5000/month 5000 3 4997", "5000/month 5000 3 4997", "1000/month 1000 0 1000", "");
        Http.Answer usage = nobody.get("/api/usage/?username=alice");
        assertThat(usage.header("Cache-Control")).contains("no-store");
        assertThat(usage.body()).contains("\"login\"").doesNotContain("everyone", "account");
        assertThat(acme.send("POST", "/api/usage", "").status()).isEqualTo(405);
        assertThat(globex.get("/api/prices").header("RateLimit"))
                .as("asking has spent nothing")
                .contains("\"everyone\";r=996;");

        Http operator = nobody.signedIn("operator", "secret").with("X-Weir-Admin", "1");
        assertThat(operator.form("/ratelimit/api/caller-override", "policy", "prices", "key", "acme", "rate", "lots")
                        .status())
                .isEqualTo(400);
        assertThat(operator.form(
                                "/ratelimit/api/caller-override",
                                "policy",
                                "prices",
                                "key",
                                "acme",
                                "rate",
                                "3/month",
                                "for",
                                "1h")
                        .body())
                .contains("\"refused\":true", "\"by\":\"operator\"");
        assertThat(Stream.of(acme, globex)
                        .map(customer -> customer.get("/api/prices").status()))
                .containsExactly(429, 200);
        operator.form("/ratelimit/api/caller-revert", "policy", "prices", "id", "customer=acme");
        assertThat(acme.get("/api/prices").status()).isEqualTo(200);

        String export = "/ratelimit/api/usage?policy=prices&from=2020-01-01&to=2999-01-01";
        Http.Answer csv = operator.get(export);
        assertThat(csv.header("Content-Type")).startsWith("text/csv");
        assertThat(csv.body()
                        .lines()
                        .skip(1)
                        .filter(row -> !row.startsWith("INCOMPLETE"))
                        .map(row -> row.split(",", -1))
                        .collect(Collectors.toMap(row -> row[2], row -> Long.parseLong(row[3]), Long::sum)))
                .isEqualTo(Map.of("customer=acme", 4L, "customer=globex", 2L));
        assertThat(csv.body())
                .contains("INCOMPLETE: 2020-01-01 to ", "keep-usage does not reach", "has counted only since");
        assertThat(acme.get(export).status()).isEqualTo(401);

        redis.kill();
        assertThat(json(acme.get("/api/usage")).getString("detail")).contains("does not answer");
        assertThat(Stream.of(acme.get("/api/usage"), operator.get(export)).map(Http.Answer::status))
                .containsOnly(503);
    }
}
