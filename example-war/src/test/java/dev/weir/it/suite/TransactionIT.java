package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.ejb.Orders;
import dev.weir.testing.Http;
import java.net.URL;
import java.util.UUID;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/**
 * An EJB's work is not committed when a limited bean that it calls is refused. Weir counts in the container's own pool.
 */
class TransactionIT extends ServerTest {
    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.withBeans(Wars.withoutRedisson(
                        "orders",
                        "ratelimit.policy.cancelled.rate=1/month\nratelimit.jdbc.timeout=20s\nratelimit.jdbc.data-source="
                                + (SERVER.equals("wildfly") ? "java:jboss/datasources/ExampleDS" : "jdbc/__default")
                                + "\nratelimit.namespace=" + UUID.randomUUID())
                .addClass(Orders.class));
    }

    @Test
    void aRefusalOrABadCostRollsTheTransactionBack(@ArquillianResource URL url) {
        Http http = Wars.client(url);
        assertThat(Stream.of(1, 1, -1)
                        .map(mails -> http.get("/orders/?mails=" + mails).status()))
                .containsExactly(200, 429, 400);
        assertThat(http.get("/orders/").body()).isEqualTo("[committed, rolled back, rolled back]");
    }

    @Test
    void aChargeSurvivesTheApplicationsRollback(@ArquillianResource URL url) {
        assertThat(Stream.of(1, 2)
                        .map(order -> Wars.client(url).get("/orders/?cancelled").body()))
                .containsExactly("admitted by the store", "refused by the store");
    }
}
