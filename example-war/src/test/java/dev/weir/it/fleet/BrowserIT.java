package dev.weir.it.fleet;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The example and the operator's page in Chromium. Screenshots are left in {@code target}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BrowserIT {
    private static final String MARKUP = "<script>alert(1)</script>\"\n'";

    private AppServer server;
    private ChromeDriver browser;

    @BeforeAll
    void start() {
        server = new AppServer("tomcat", Wars.export(Wars.example(Wars.redis() + """
                ratelimit.redis.timeout=5s
                ratelimit.key.department=param:name
                ratelimit.policy.named.paths=/named
                ratelimit.policy.named.key=department
                ratelimit.policy.named.rate=0/h
                """)), Map.of());
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Local.HOST);
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        browser.manage().timeouts().implicitlyWait(ofSeconds(10));
        server.ready("/example.js");
    }

    private static File onPath(String program) {
        return new File(Local.run("sh", "-c", "command -v " + program).strip());
    }

    @AfterAll
    void stop() {
        server.close();
        browser.quit();
    }

    @BeforeEach
    void openTheExample() {
        browser.manage().window().setSize(new Dimension(1240, 1500));
        browser.get(server.http.base() + "/");
    }

    @Test
    void aBudgetDrainsAndReturns() throws IOException {
        for (int left = 4; left >= 0; left--) {
            press("Say hello");
            awaitText("form[action='api/hello']", left + " of 5 left");
        }
        press("Say hello");
        awaitText("form[action='api/hello']", "429");
        screenshot("example");
        awaitText("form[action='api/hello']", "5 of 5 left");
    }

    @Test
    void anOperatorSeesTheWarnings() throws IOException {
        signInAsOperator();
        awaitText("#warnings", "policy \"named\" counts by department");
        screenshot("warnings");
    }

    @Test
    void anOperatorFindsARefusedCallerAndResetsIt() throws IOException {
        Http alice = server.http.with(
                "Cookie",
                server.http
                        .form("/api/login", "username", "alice", "password", "demo")
                        .header("Set-Cookie")
                        .replaceFirst(";.*", ""));
        signInAsOperator();
        assertThat(alice.statuses("/api/export", 14)).endsWith(429);
        browser.findElement(By.cssSelector("#chart rect.allowed"));
        browser.findElement(By.cssSelector("#chart rect.refused"));

        browser.findElement(By.name("key")).sendKeys("alice", Keys.ENTER);
        awaitText("#callers", "0 of 10 left at 10/h");
        screenshot("admin");
        press("Reset");
        awaitText("#callers", "10 of 10 left");
        assertThat(alice.get("/api/export").status()).isEqualTo(200);

        browser.findElement(By.cssSelector("[aria-label='Change export']")).sendKeys(Keys.ENTER);
        browser.findElement(By.name("rate")).sendKeys("lots", Keys.ENTER);
        awaitText("#override-error", "expected a rate");
        screenshot("admin-override");
        browser.findElement(By.name("rate")).clear();
        browser.findElement(By.name("rate")).sendKeys("25 per hour", Keys.ENTER);
        awaitText("#policies", "changed by operator");
        assertThat(alice.get("/api/export").header("RateLimit")).contains("\"export\";r=23;");

        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 360, "height", 1500, "deviceScaleFactor", 1, "mobile", true));
        Local.sleep(ofMillis(1100));
        screenshot("admin-narrow");
        assertThat(browser.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(360L);
        browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    @Test
    void aCallersNameStaysTextOnThePageAndOutOfTheMetrics() throws IOException {
        signInAsOperator();
        Http operator = server.http
                .with(
                        "Cookie",
                        "JSESSIONID="
                                + browser.manage().getCookieNamed("JSESSIONID").getValue())
                .with("X-Weir-Admin", "1");
        assertThat(server.http.form("/named", "name", MARKUP).status()).isEqualTo(429);
        awaitText("#most-refused", "department=<script>alert(1)</script>");
        browser.findElement(By.xpath("//button[contains(., 'alert')]")).click();
        awaitText("#callers", "department=" + MARKUP);
        assertThat(browser.executeScript("return document.querySelectorAll('main script').length"))
                .isEqualTo(0L);

        Path metrics = Files.writeString(
                Local.folder("metrics").resolve("metrics.txt"),
                operator.get("/ratelimit/metrics").body());
        assertThat(Files.readString(metrics))
                .contains("ratelimit_decisions_total{policy=\"export\",outcome=\"refused\"}")
                .doesNotContain("script");
        Local.run("sh", "-c", "promtool check metrics < \"$0\"", metrics.toString());
        assertThat(Local.run(
                        "promtool",
                        "check",
                        "rules",
                        Local.project()
                                .resolve("server-config/prometheus/alerts.yml")
                                .toString()))
                .contains("2 rules found");
    }

    private void signInAsOperator() {
        browser.findElement(By.cssSelector("option[value=operator]")).click();
        press("Sign in");
        awaitText("header", "Open the operator’s page");
        browser.findElement(By.id("admin")).click();
        awaitText("header", "Redis is up");
    }

    private void press(String label) {
        browser.findElement(By.xpath("//button[.='" + label + "']")).click();
    }

    private void awaitText(String selector, String text) {
        Local.await(
                selector + " shows " + text,
                ofSeconds(20),
                () -> browser.findElement(By.cssSelector(selector)).getText().contains(text));
    }

    private void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }
}
