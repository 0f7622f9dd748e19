package dev.weir.it.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.clock.SetClock;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The pages on another server, another store and other days than those of {@link PagesIT}. */
class PagesElsewhereIT {
    @AutoClose
    private static final Browser BROWSER = new Browser();

    @Test
    void theOperatorsPageWorksOnWildFlyWithACluster() throws IOException {
        try (RedisFleet cluster = RedisFleet.cluster()) {
            Path yaml = Files.writeString(Local.folder("cluster").resolve("redisson.yaml"), cluster.yaml());
            Path war = Wars.export(Wars.example("\nratelimit.redis.config=" + yaml + "\nratelimit.redis.timeout=5s\n"));
            try (AppServer server = new AppServer("wildfly", war, Map.of()).ready("/example.js")) {
                Http alice = TwoDemos.as(server, "alice");
                assertThat(alice.statuses("/api/export", 11)).endsWith(200, 429);
                server.http.with("X-Api-Key", "demo-acme").statuses("/api/prices", 3);
                BROWSER.signIn(server.http.base(), "operator");
                BROWSER.driver.get(server.http.base() + "/ratelimit");
                BROWSER.awaitText("header", "Redis is up");
                BROWSER.awaitText("#most-refused", "user=alice");
                BROWSER.choose("#lookup [name=policy]", "export");
                BROWSER.enter("[name=key]", "alice");
                BROWSER.awaitText("#callers", "Refused for");
                BROWSER.button("Reset").sendKeys(Keys.ENTER);
                BROWSER.awaitText("#callers", "10 of 10 left");
                BROWSER.enter("[name=for]", "1h");
                BROWSER.awaitText("#bans", "user=alice");
                assertThat(alice.get("/api/export").status()).isEqualTo(429);
                BROWSER.button("Change export").sendKeys(Keys.ENTER);
                BROWSER.enter("[name=rate]", "20/h");
                BROWSER.awaitText("#overrides", "export: 20/h");
                BROWSER.button("Show").sendKeys(Keys.ENTER);
                BROWSER.awaitText("#usage-days", "customer=acme, 3");
            }
        }
    }

    @Test
    void theExamplesBarsFillAtTheEndOfADayAndOfAMonth() {
        String reports = "form[action='api/reports']";
        String prices = "form[action='api/prices']";
        Path war = Wars.export(Wars.example("").addClass(SetClock.class));
        try (AppServer server = new AppServer("tomcat", war, Map.of()).ready("/example.js")) {
            BROWSER.signIn(server.http.base(), "alice");
            BROWSER.button("Run a report").sendKeys(Keys.ENTER);
            BROWSER.button("Get prices").sendKeys(Keys.ENTER);
            BROWSER.awaitText(reports, "19 of 20 left at 20/d, full in 60 seconds");
            BROWSER.awaitText(prices, "4,999 of 5,000 left");
            // The reports' day ends in Berlin, and the prices' month in UTC.
            server.http.get("/clock?now=2030-01-30T23:00:00Z");
            BROWSER.awaitText(reports, "20 of 20 left");
            server.http.get("/clock?now=2030-01-31T23:59:30Z");
            BROWSER.awaitText(prices, "4,999 of 5,000 left at 5000/month, full in 30 seconds");
            server.http.get("/clock?now=2030-02-01T00:00:00Z");
            BROWSER.awaitText(prices, "5,000 of 5,000 left");
        }
    }
}
