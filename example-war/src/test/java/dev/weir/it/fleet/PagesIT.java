package dev.weir.it.fleet;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The example and the operator's page in a browser. The operator is on the first node, and traffic on the second. */
class PagesIT {
    private static TwoDemos demos;
    private static Browser browser;

    @BeforeAll
    static void start() {
        demos = new TwoDemos();
        browser = demos.browser;
    }

    @AfterAll
    static void stop() {
        demos.close();
    }

    @BeforeEach
    void forgetUsage() {
        browser.driver.get("about:blank");
        browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        demos.redis.call(
                "EVAL",
                "for _, key in ipairs(redis.call('KEYS', '*')) do if not key:find('{board:[nhd]') then redis.call('DEL', key) end end",
                0);
    }

    private static Http from(String address) {
        return demos.second.http.with("X-Forwarded-For", address);
    }

    private static Http customer(String user) {
        return TwoDemos.as(demos.second, user);
    }

    private static Http operator() {
        return TwoDemos.as(demos.first, "operator").with("X-Weir-Admin", "1");
    }

    @Nested
    class OperatorsPage {
        @BeforeEach
        void open() {
            openAt(demos.first.http.base());
        }

        private void openAt(String base) {
            browser.signIn(base, "operator");
            browser.driver.get(base + "/ratelimit");
            browser.awaitText("header", "Redis is up");
        }

        private void lookUp(String key, String policy) {
            browser.choose("#lookup [name=policy]", policy);
            browser.enter("[name=key]", key);
        }

        @Test
        void showsTheOtherNodesTrafficAndNoRefusalThatDidNotHappen() {
            browser.choose("#chart-policy", "trial");
            assertThat(from("192.0.2.7").statuses("/trial", 9)).containsOnly(404);
            assertThat(customer("carol").statuses("/api/export", 14)).endsWith(429);
            Duration took = Local.await(
                    "the first node shows it",
                    ofSeconds(5),
                    () -> browser.text("#legend").contains("would refuse 8"));
            System.out.println("The other node's traffic showed after " + took.toMillis() + " ms");

            assertThat(browser.text("#legend")).contains("Refused 0");
            assertThat(browser.awaitText("#most-refused", "user=carol")).doesNotContain("192.0.2.7");
            browser.awaitText("#nodes", "2 nodes reporting");
            browser.awaitText("#shadow", "ip=192.0.2.7");
            browser.awaitText("#warnings", "policy \"named\" counts by");
            lookUp("192.0.2.7", "trial");
            assertThat(browser.awaitText("#callers", "Admitted; shadow would refuse"))
                    .doesNotContain("Ban for");
            browser.choose("#range", "Last day");
            browser.awaitText("#traffic-title", "each hour");
            assertThat(browser.text("#legend")).contains("would refuse 8");
        }

        @Test
        void findsACustomerOnItsOwnPlanAndSaysWhatItCouldNotCheck() {
            Http bob = customer("bob");
            assertThat(bob.statuses("/bulk", 10)).containsOnly(404);
            bob.get("/api/export");
            browser.awaitText("#policies", "bulk");
            for (String typed : List.of("bob ", "Bob", "user=bob")) {
                Local.await("the plan has arrived", ofSeconds(10), () -> {
                    lookUp(typed, "All policies");
                    return browser.text("#callers").contains("98,990 of 100,000 left");
                });
                assertThat(browser.text("#callers"))
                        .contains("On the pro plan", "reports (by department)", "geocoder (by global)")
                        .doesNotContain("Refused", "All callers together");
            }
            bob.get("/api/export");
            browser.awaitText("#callers", "8 of 10 left");
            browser.press("Reset");
            assertThat(browser.awaitText("#callers", "10 of 10 left")).contains("98,990 of 100,000 left");

            lookUp("bob", "reports");
            assertThat(browser.awaitText("#callers", "counted nobody by that name"))
                    .doesNotContain("Admitted");
        }

        @Test
        void showsOwnLimitsDebtAndUsageByDay() {
            demos.second.http.with("X-Api-Key", "demo-acme").statuses("/api/prices", 3);
            customer("alice").get("/api/chat?words=45");
            lookUp("alice", "chat");
            assertThat(browser.awaitText("#callers", "in debt by 250")).contains("0 of 2 slots in use");
            lookUp("acme", "prices");
            assertThat(browser.awaitText("#callers", "4,997 of 5,000 left")).contains("which the application gave");
            browser.press("Own limit…");
            browser.enter("[name=rate]", "7000/month");
            browser.awaitText("#callers", "Its own limit, set by operator");
            browser.awaitText("#overrides", "customer=acme in prices: 7000/month");
            browser.press("Revert customer=acme");
            browser.awaitText("#callers", "4,997 of 5,000 left");
            browser.press("Show");
            browser.awaitText("#usage-days", "customer=acme, 3");
            browser.awaitText("#usage-gaps", "this store has counted only since");
            assertThat(browser.find("#usage-download").getDomProperty("href")).contains("api/usage?policy=prices");
        }

        @Test
        void aBanHitsTheAddressSurvivesADoubleClickAndIsListed() {
            lookUp("203.0.113.7", "export");
            browser.awaitText("#callers", "ip=203.0.113.7");
            browser.enter("[name=for]", "0");
            browser.awaitText("#notice", "above zero");
            browser.find("[name=for]").sendKeys(Keys.BACK_SPACE, "1h");
            new Actions(browser.driver)
                    .click(browser.button("Ban for"))
                    .pause(ofMillis(150))
                    .click()
                    .perform();
            browser.awaitText("#callers", "Banned for");
            browser.driver.navigate().refresh();
            assertThat(browser.awaitText("#bans", "ip=203.0.113.7")).contains("by operator");
            browser.awaitText("#changes", "banned ip=203.0.113.7 for 1h in export");
            assertThat(from("203.0.113.7").get("/api/export").status()).isEqualTo(429);
        }

        @Test
        void nothingIsShownAsInForceThatWouldApplyToNobody() {
            demos.second.http.with("X-Api-Key", "demo-acme").get("/api/prices");
            lookUp("demo-acme", "prices");
            browser.awaitText("#notice", "this policy counts by customer");
            Local.sleep(ofMillis(2100));
            assertThat(browser.text("#notice")).contains("this policy counts by customer");
            lookUp("127.0.0.0/24", "export");
            browser.awaitText("#notice", "is a range");
            assertThat(operator()
                            .form("/ratelimit/api/ban", "policy", "export", "id", "ip=127.0.0.0/24", "for", "1h")
                            .status())
                    .isEqualTo(400);
            assertThat(operator()
                            .form(
                                    "/ratelimit/api/ban",
                                    "policy",
                                    "export",
                                    "key",
                                    "a",
                                    "kind",
                                    "k".repeat(1_900_000),
                                    "for",
                                    "1h")
                            .body())
                    .contains("too long");
            assertThat(operator().get("/ratelimit/api/bans").body()).startsWith("{\"total\":0");
        }

        @Test
        void aFailedLoginHidesNoRefusalAndAQuotaOfOthersIsSaidToBeUnchecked() {
            customer("alice").statuses("/api/export", 11);
            from("192.0.2.31").form("/api/login", "username", "alice", "password", "wrong");
            lookUp("Alice ", "All policies");
            browser.awaitText("#callers", "Refused for");
            lookUp("bob", "All policies");
            browser.awaitText("#callers", "reports (by department)");
        }

        @Test
        void oneOperatorDoesNotUndoAnothersChangeUnseen() {
            browser.press("Change export");
            browser.press("Apply");
            browser.awaitText("#override-error", "Nothing is changed yet");
            browser.enter("[name=rate]", "20");
            browser.awaitText("#override-error", "expected a rate");
            Http other = TwoDemos.as(demos.second, "operator").with("X-Weir-Admin", "1");
            assertThat(other.form(
                                    "/ratelimit/api/override",
                                    "policy",
                                    "export",
                                    "mode",
                                    "shadow",
                                    "until",
                                    "2020-01-01T00:00:00Z")
                            .body())
                    .contains("in the past");
            other.form("/ratelimit/api/override", "policy", "export", "mode", "shadow");
            browser.enter("[name=rate]", "20/h");
            browser.awaitText("#override-error", "has set shadow since you opened this");
            browser.find("#override-cancel").click();
            browser.awaitText("#overrides", "export: shadow");
            browser.press("Revert export");
            browser.awaitText("#overrides", "None is in force");
        }

        @Test
        void aPlansRateAndTheSlotsCanBeChanged() {
            browser.button("Change rate.pro of bulk").sendKeys(Keys.ENTER);
            browser.enter("[name=rate]", "777/month");
            browser.awaitText("#overrides", "bulk rate.pro: 777/month");
            browser.button("Change max-concurrent of archive").sendKeys(Keys.ENTER);
            browser.enter("[name=rate]", "0");
            browser.awaitText("#overrides", "archive max-concurrent: 0");
            Http bob = customer("bob");
            Local.await(
                    "the other node has both",
                    ofSeconds(20),
                    () -> bob.get("/api/archive").status() == 429
                            && bob.get("/bulk").header("RateLimit-Policy").contains("q=777"));
            operator().form("/ratelimit/api/revert", "policy", "bulk", "setting", "rate.pro");
            browser.button("Revert max-concurrent of archive").sendKeys(Keys.ENTER);
            browser.awaitText("#overrides", "None is in force");
            Local.await(
                    "the other node has neither",
                    ofSeconds(20),
                    () -> bob.send("HEAD", "/api/archive", "").status() == 200
                            && bob.get("/bulk").header("RateLimit-Policy").contains("q=100000"));
        }

        @Test
        void aDigestCanBeFoundByItsNameAndANameCannotTurnItsLineAround() {
            IntStream.range(0, 6)
                    .forEach(i -> from("192.0.2.4" + i).form("/api/login", "username", "erin", "password", "wrong"));
            operator().form("/ratelimit/api/ban", "policy", "export", "key", "eve\u202Egpj", "for", "1h");
            browser.awaitText("#bans", "Search for a whole name");
            browser.awaitText("#bans", "user=eve\\u202egpj");
            browser.find("#ban-search").sendKeys("Erin");
            browser.awaitText("#ban-count", "1 to 1 of 1");
            browser.driver.executeScript("document.querySelector('[name=to]').value = '2020-01-01'");
            browser.find("#usage-download").sendKeys(Keys.ENTER);
            browser.awaitText("#usage-error", "is before");
        }

        @Test
        void aRedisThatHasLostItsDataIsReportedAndTheNodesAgreeAgain() {
            Http first = operator();
            Http second = TwoDemos.as(demos.second, "operator");
            // Each node looks for its mark every five seconds, and must have seen it once.
            Local.await(
                    "both marks are there",
                    ofSeconds(30),
                    () -> demos.redis
                            .call("EVAL", "return redis.call('HLEN', redis.call('KEYS', '*nodes-marks*')[1])", 0)
                            .endsWith("2"));
            customer("carol").statuses("/api/export", 3);
            Local.sleep(ofSeconds(6));
            demos.redis.call("FLUSHALL");
            browser.awaitText("#warnings", "Overrides and bans from before then are gone");
            Function<Http, String> exports = node -> node.get("/ratelimit/api/state")
                    .body()
                    .replaceFirst("(?s).*\"export\":\\{\"decisions\":\\{\"allowed\":(\\d+).*", "$1");
            Local.await(
                    "the nodes agree",
                    ofSeconds(40),
                    () -> exports.apply(first).equals(exports.apply(second))
                            && Integer.parseInt(exports.apply(first)) >= 3);
        }

        @Test
        void aPartnersPauseIsListedAndCanBeLifted() {
            demos.second.http.get("/api/geocode?mood=stop");
            browser.awaitText("#bans", "paused by the partner");
            browser.button("Resume global").sendKeys(Keys.ENTER);
            browser.awaitText("#changes", "unbanned global in geocoder");
            assertThat(demos.first.http.get("/api/geocode").status()).isEqualTo(200);
        }

        @Test
        void shuttingEveryoneOutNeedsAConfirmation() {
            lookUp("anyone", "everyone");
            browser.awaitText("#callers", "All callers together");
            browser.press("Ban for");
            browser.awaitText("#confirm", "refuses every caller");
            browser.driver.switchTo().activeElement().sendKeys(Keys.ENTER);
            assertThat(from("192.0.2.9").get("/api/search").status()).isEqualTo(200);
        }

        @Test
        void anUnbannedAccountWithNoTriesLeftIsSaidToBeRefused() {
            IntStream.range(0, 6)
                    .forEach(i -> from("192.0.2.2" + i).form("/api/login", "username", "Dora", "password", "wrong"));
            lookUp("dora", "All policies");
            assertThat(browser.awaitText("#callers", "Banned for")).contains("param:username=dora");
            browser.press("Unban");
            assertThat(browser.awaitText("#callers", "It is still refused")).contains("Refused for", "Reset");
        }

        @Test
        void anOverrideKeepsItsEndAndPointsOutADroppedQuota() {
            operator()
                    .form(
                            "/ratelimit/api/override",
                            "policy",
                            "search",
                            "rate",
                            "2/s burst 5, 1000/month",
                            "for",
                            "10min");
            String end = browser.awaitText("#overrides", "2/s burst 5").replaceFirst("(?s).*(until [^\n]*).*", "$1");
            browser.button("Change search").sendKeys(Keys.ENTER);
            assertThat(browser.find("[name=rate]").getDomProperty("value")).isEqualTo("2/s burst 5, 1000/month");
            browser.enter("[name=rate]", "lots");
            browser.awaitText("#override-error", "expected a rate");
            browser.enter("[name=rate]", "3 per second");
            browser.awaitText("#confirm", "This drops 1000/month");
            browser.screenshot("admin-override");
            browser.press("Apply anyway");
            assertThat(browser.awaitText("#overrides", "3 per second"))
                    .contains(end)
                    .doesNotContain("until reverted");
            browser.press("Revert search");
            browser.awaitText("#overrides", "None is in force");

            browser.press("Change export");
            browser.choose("[name=mode]", "shadow");
            browser.press("Apply");
            browser.awaitText("#overrides", "export: shadow");
            browser.press("Change export");
            browser.choose("[name=mode]", "as in settings");
            browser.press("Apply");
            browser.awaitText("#overrides", "None is in force");
        }

        @Test
        void anOutageIsExplainedAndNothingIsClaimedDuringIt() {
            Http operator = operator();
            operator.form("/ratelimit/api/ban", "policy", "export", "key", "mallory", "for", "1h");
            browser.press("Change crawlers");
            browser.choose("[name=mode]", "enforce");
            demos.redis.freeze();
            try {
                browser.press("Apply");
                browser.awaitText("#override-error", "may or may not");
                browser.find("#override-cancel").click();
                assertThat(browser.awaitText("#outage", "Under strict, all calls get a 503"))
                        .contains("each node counts alone");
                assertThat(demos.first.http.statuses("/strict", 25)).containsOnly(503);
                browser.awaitText("#legend", "Got a 503 25");
                browser.find("#chart rect.unavailable");
                String before = browser.text("#store-detail").replaceFirst(".*outages? ", "");
                lookUp("mallory", "All policies");
                assertThat(browser.awaitText("#callers", "not known now")).doesNotContain("No usage");
                browser.awaitText("#ban-count", "Not known now");
                assertThat(browser.text("#store-detail")).endsWith(before);
                browser.screenshot("admin-outage");
            } finally {
                demos.redis.thaw();
            }
            browser.awaitText("#callers", "Banned for");
            assertThat(browser.text("body"))
                    .contains("Redis is up")
                    .doesNotContain("cannot use its store", "does not answer");
            browser.awaitText("#changes", "The store did not confirm it");
            assertThat(demos.first.log()).contains("in policy crawlers. The store did not confirm it");
            operator.form("/ratelimit/api/revert", "policy", "crawlers");
            Local.await(
                    "the second node shares again",
                    ofSeconds(10),
                    () -> from("192.0.2.1").get("/strict").status() == 404);
        }

        @Test
        void aFrozenNodeTakesItsDataOffThePage() {
            Local.run("kill", "-STOP", Long.toString(demos.first.pid()));
            try {
                browser.awaitText("header", "No contact");
                assertThat(browser.text("body")).doesNotContain("Policies");
                browser.screenshot("admin-lost");
            } finally {
                Local.run("kill", "-CONT", Long.toString(demos.first.pid()));
            }
            browser.awaitText("body", "Policies");
        }

        @Test
        void worksOverPlainHttpBehindTheManualsNginx() throws IOException {
            int port = Local.freePort();
            Path folder = Local.folder("nginx");
            String line = Files.readString(Local.project().resolve("docs/proxies.md"))
                    .replaceFirst("(?s).*?`(proxy_set_header[^`]*)`.*", "$1");
            Files.writeString(
                    folder.resolve("nginx.conf"), """
                    daemon off; master_process off; pid nginx.pid; events {}
                    http {
                      access_log off; client_body_temp_path body; proxy_temp_path proxy;
                      fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
                      server { listen %s:%d; location / { proxy_pass %s; %s } }
                    }
                    """.formatted(Local.HOST, port, demos.first.http.base(), line));
            Process nginx = Local.start(
                    new ProcessBuilder(
                            "sh",
                            "-c",
                            "PATH=$PATH:/usr/sbin; exec nginx -e stderr -p \"$0\" -c nginx.conf",
                            folder.toString()),
                    folder.resolve("log"));
            try {
                Local.await(
                        "nginx answers",
                        ofSeconds(10),
                        () -> new Http("http://" + Local.HOST + ":" + port)
                                        .get("/")
                                        .status()
                                == 200);
                openAt("http://" + Browser.PLAIN_HOST + ":" + port);
                customer("alice").get("/api/export");
                lookUp("alice", "export");
                browser.awaitText("#callers", "9 of 10 left");
            } finally {
                Local.kill(nginx);
            }
        }

        @Test
        void staysUsableWithTwoHundredPoliciesAndTenThousandBans() {
            Local.race(8, thread -> {
                for (int i = thread; i < 10_000; i += 8) {
                    from("10.1." + i / 250 + "." + i % 250).statuses("/crawl", 2);
                }
                return true;
            });
            browser.awaitText("#ban-count", "1 to 20 of 10,000");
            browser.button("Next").sendKeys(Keys.ENTER);
            browser.awaitText("#ban-count", "21 to 40");
            browser.find("#ban-search").sendKeys("10.1.39.249");
            browser.awaitText("#ban-count", "1 to 1 of 1");
            browser.button("Unban ip=10.1.39.249").sendKeys(Keys.ENTER);
            browser.awaitText("#ban-count", "No ban matches");
            browser.find("#ban-search").sendKeys(Keys.BACK_SPACE, Keys.BACK_SPACE);
            browser.awaitText("#ban-count", "of 60");
            System.out.println(
                    "Slowest answers, in ms: "
                            + browser.driver.executeScript(
                                    "return ['state', 'bans'].map(route => route + ' ' + Math.round(Math.max(...performance.getEntriesByType('resource')"
                                            + ".filter(entry => entry.name.includes('api/' + route)).slice(-3).map(entry => entry.duration))))"));
            browser.screenshot("admin-many");
            browser.find("#policy-search").sendKeys("zone/199");
            browser.awaitText("#policies", "zone199");

            browser.dark(true);
            browser.driver.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", 360, "height", 3600, "deviceScaleFactor", 1, "mobile", true));
            try {
                Local.sleep(ofMillis(1100));
                browser.screenshot("admin-narrow");
                assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
                        .isEqualTo(360L);
            } finally {
                browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
                browser.dark(false);
            }
        }

        @Test
        void aCallersNameStaysTextOnThePageAndOutOfTheMetrics() throws IOException {
            String markup = "<script>alert(1)</script>\"'";
            demos.first.http.form("/named", "name", markup);
            operator().form("/ratelimit/api/ban", "policy", "export", "key", markup, "for", "1h");
            browser.awaitText("#bans", "user=" + markup);
            lookUp(markup, "All policies");
            browser.awaitText("#callers", "user=" + markup);
            assertThat(browser.driver.executeScript("return document.querySelectorAll('main script').length"))
                    .isEqualTo(0L);

            Path metrics = Files.writeString(
                    Local.folder("metrics").resolve("metrics.txt"),
                    operator().get("/ratelimit/metrics").body());
            assertThat(Files.readString(metrics))
                    .contains("ratelimit_decisions_total{policy=\"named\",outcome=\"refused\"} 1")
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

        @Test
        void behindAContainersLoginTheEndOfTheSessionHidesTheData() throws IOException {
            Path base = Local.folder("server");
            Path conf = Files.createDirectories(base.resolve("conf/Catalina/localhost"));
            Files.writeString(
                    conf.resolve("ROOT.xml"),
                    "<Context><Realm className=\"org.apache.catalina.realm.MemoryRealm\" pathname=\""
                            + Path.of("src/test/tomcat/conf/tomcat-users.xml").toAbsolutePath() + "\"/></Context>");
            WebArchive war = Wars.plain("form", "ratelimit.admin.role=operator\nratelimit.policy.api.rate=1/s\n")
                    .setWebXML("probe/form-web.xml")
                    .addClass(dev.weir.it.probe.login.FormLogin.class);
            try (AppServer server = new AppServer("tomcat", Wars.export(war), Map.of(), base).ready("/login")) {
                browser.driver.get(server.http.base() + "/ratelimit/");
                for (int round = 0; round < 2; round++) {
                    browser.find("[name=j_username]").sendKeys("operator");
                    browser.enter("[name=j_password]", "secret");
                    browser.awaitText("body", "Policies");
                    Http session = server.http.with(
                            "Cookie",
                            "JSESSIONID="
                                    + browser.driver
                                            .manage()
                                            .getCookieNamed("JSESSIONID")
                                            .getValue());
                    session.get("/logout");
                    assertThat(browser.awaitText("body", "Signed out")).doesNotContain("Policies");
                    assertThat(session.with("X-Weir-Admin", "1")
                                    .get("/ratelimit/api/state")
                                    .body())
                            .startsWith("{\"status\":401");
                    browser.press("Sign in again");
                }
            }
        }
    }

    @Nested
    class Example {
        private static final String HELLO = "form[action='api/hello']";
        private static final String EXPORT = "form[action='api/export']";

        @Test
        void aBudgetDrainsOutlivesAReloadAndReturns() {
            browser.openExample(demos.first.http.base());
            browser.awaitText("header", "counted in Redis");
            demos.first.http.statuses("/api/hello", 5);
            browser.openExample(demos.first.http.base());
            browser.awaitText(HELLO, "0 of 5 left");
            browser.press("Say hello");
            browser.awaitText(HELLO, "429 Too many requests. Try again in");
            browser.press("Send five");
            browser.press("Get prices");
            browser.awaitText("form[action='api/prices']", "4,999 of 5,000 left");
            browser.dark(true);
            browser.screenshot("example");
            browser.dark(false);
            browser.awaitText(HELLO, "5 of 5 left");
        }

        @Test
        void callsThatAreSentTogetherArriveTogether() {
            browser.openExample(demos.first.http.base());
            browser.press("Start four");
            browser.awaitText("form[action='api/archive']", "429 Too many calls are in progress");
        }

        @Test
        void runningCallsKeepTheirRowsAndPacedOnesShowTheirGaps() {
            browser.openExample(demos.first.http.base());
            browser.choose("[name=words]", "45 words");
            IntStream.range(0, 3).forEach(i -> browser.button("Ask").sendKeys(Keys.ENTER));
            String chat = "form[action='api/chat']";
            assertThat(browser.awaitText(chat, "Too many calls are in progress"))
                    .contains("Two may run at once");
            Local.await(
                    "all three have a row",
                    ofSeconds(20),
                    () -> browser.text(chat + " output").matches("(?s)(.*200 word){2}.*")
                            && browser.text(chat).contains("429"));
            String paced = "form[action='api/geocode']";
            browser.button("Send five").sendKeys(Keys.ENTER);
            Local.await(
                    "four gaps are shown",
                    ofSeconds(20),
                    () -> browser.text(paced).matches("(?s)(.*, \\d+ ms later){4}.*"));
            browser.button("Have it say stop").sendKeys(Keys.ENTER);
            browser.awaitText(paced, "every node pauses");
            browser.button("Send five").sendKeys(Keys.ENTER);
            browser.awaitText(paced, "503 A service that this one depends on is busy.");
            browser.awaitText(paced, "Try again in 3 seconds");
        }

        @Test
        void aReloadShowsWhoIsSignedInAndAnOperatorIsLedToTheSignIn() {
            browser.driver.get(demos.first.http.base() + "/ratelimit/");
            browser.awaitText("form[method]", "Sign in as operator");
            browser.signIn(demos.first.http.base(), "bob");
            browser.openExample(demos.first.http.base());
            assertThat(browser.find("[name=username]").getDomProperty("value")).isEqualTo("bob");
        }

        @Test
        void theFloodIsShedAndShowsOnTheOperatorsPage() {
            browser.signIn(demos.first.http.base(), "operator");
            browser.button("Flood it").sendKeys(Keys.ENTER);
            Http operator = operator();
            Local.await(
                    "it is shed",
                    ofSeconds(30),
                    () -> operator.get("/ratelimit/api/state").body().contains("header:x-flood"));
            assertThat(demos.first.http.get("/api/stock").status()).isEqualTo(200);
            assertThat(browser.awaitText("form[action='api/stock']", "The flood is over"))
                    .doesNotContain(" 0 shed");
            browser.driver.get(demos.first.http.base() + "/ratelimit/");
            browser.awaitText("#most-shed", "header:x-flood");
        }

        @Test
        void twoDemosKeepTheirSessionsAndShareOneBudget() {
            browser.signIn(demos.first.http.base(), "alice");
            browser.signIn(demos.second.http.base(), "alice");
            browser.press("Export");
            browser.awaitText(EXPORT, "9 of 10 left");
            browser.openExample(demos.first.http.base());
            browser.press("Export");
            browser.awaitText(EXPORT, "8 of 10 left");

            browser.choose("[name=username]", "carol");
            browser.press("Sign in");
            assertThat(browser.awaitText(EXPORT, "10 of 10 left")).doesNotContain("200");
            browser.press("Sign out");
            browser.awaitText("#who", "Not signed in");
        }

        @Test
        void aLockedAccountAndAServerThatIsGoneAreSaidInWords() {
            browser.openExample(demos.first.http.base());
            browser.choose("[name=username]", "carol");
            for (int left = 4; left >= 0; left--) {
                browser.enter("[name=password]", "wrong");
                browser.awaitText("form[method]", left + " of 5 left");
            }
            browser.press("Sign in");
            browser.awaitText("form[method]", "429 This account is locked for 15 minutes. Try again in 15 minutes.");
            assertThat(from("192.0.2.99").send("POST", "/api/login", "").status())
                    .isEqualTo(400);

            browser.press("Export");
            browser.awaitText(EXPORT, "200");
            browser.driver.executeCdpCommand("Network.enable", Map.of());
            browser.driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of("*/api/*")));
            try {
                browser.press("Export");
                assertThat(browser.awaitText(EXPORT, "The server does not answer"))
                        .doesNotContain("200");
            } finally {
                browser.driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of()));
            }
        }
    }

    @Test
    void theManualsSampleRepliesHaveTheFieldsOfRealOnes() throws IOException {
        Http operator = operator();
        Map<String, Http.Answer> answers = new LinkedHashMap<>();
        TwoDemos.as(demos.first, "alice").statuses("/api/export", 11);
        answers.put("POST ban", operator.form("/ratelimit/api/ban", "policy", "export", "key", "alice", "for", "1h"));
        answers.put("POST lookup", operator.form("/ratelimit/api/lookup", "key", "alice"));
        answers.put(
                "POST override-check",
                operator.form("/ratelimit/api/override-check", "current", "1/s, 9/h", "rate", "2/s"));
        answers.put("GET bans", operator.get("/ratelimit/api/bans"));
        Local.await(
                "the fleet has heard of the refusal",
                ofSeconds(10),
                () -> operator.get("/ratelimit/api/state").body().contains("refusals"));
        answers.put("GET state", operator.get("/ratelimit/api/state"));
        answers.put("An error", operator.form("/ratelimit/api/ban"));
        String manual = Files.readString(Local.project().resolve("docs/operating.md"));
        answers.forEach((route, answer) -> {
            String sample = manual.split("\n### `?" + route + "[`\n]", -1)[1].split("```(json)?", -1)[1];
            assertThat(fieldsOf(answer.body())).as(route).containsAll(fieldsOf(sample));
            assertThat(jakarta.json.Json.createReader(new StringReader(sample))
                            .readObject()
                            .keySet())
                    .isEqualTo(jakarta.json.Json.createReader(new StringReader(answer.body()))
                            .readObject()
                            .keySet());
        });
    }

    private static List<String> fieldsOf(String json) {
        return Pattern.compile("\"(\\w+)\":")
                .matcher(json)
                .results()
                .map(field -> field.group(1))
                .toList();
    }
}
