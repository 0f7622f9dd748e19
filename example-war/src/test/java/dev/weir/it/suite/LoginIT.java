package dev.weir.it.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.OwnLogins;
import dev.weir.it.probe.signin.Passwords;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import java.net.URL;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Logins of the application's own, and the bodies that try to get past their limit. */
class LoginIT extends ServerTest {
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String JSON = "application/json";
    private static final String MULTIPART = "multipart/form-data; boundary=edge";

    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.plain(
                        "logins",
                        "ratelimit.trusted-proxies=loopback\n"
                                + Login.recipe(
                                        "account",
                                        "POST /filter/form, POST /filter/json, POST /json, POST /parts, POST /raw",
                                        "lower(param:username)")
                                + Login.recipe("nested", "POST /nested", "lower(param:user.email)")
                                + Login.recipe("basic", "/basic/*", "basic")
                                + """
                ratelimit.policy.plain.paths=/filter/form-plain, /page/plain
                ratelimit.policy.plain.rate=5/h
                ratelimit.policy.staged.paths=/page/staged
                ratelimit.policy.staged.stage=filter
                ratelimit.policy.staged.rate=1/h
                ratelimit.policy.thrown.paths=/page/throw
                ratelimit.policy.thrown.rate=2/h
                ratelimit.policy.thrown.refund-on=2xx, 5xx
                ratelimit.policy.ahead.paths=/page/both
                ratelimit.policy.ahead.rate=3/h
                ratelimit.policy.ahead.refund-on=5xx
                ratelimit.policy.behind.paths=/page/both
                ratelimit.policy.behind.key=user
                ratelimit.policy.behind.rate=1/h
                ratelimit.policy.upload.paths=/upload
                ratelimit.policy.upload.key=param:token
                ratelimit.policy.upload.rate=3/h
                """)
                .addClasses(Passwords.class, OwnLogins.class);
    }

    private Http http() {
        return Wars.client(url);
    }

    private Http from(String address) {
        return http().with("X-Forwarded-For", address);
    }

    @Test
    void theRecipeHoldsBehindASignInFilterOnceThatHasAnsweredOne() {
        for (Login login : List.of(
                Login.byForm(http(), "/filter/form"),
                Login.byJson(http(), "/filter/json"),
                Login.byBasic(http(), "/basic/page"))) {
            assertThat(login.send(Login.newUser(), "wrong").status()).isEqualTo(401);
            Local.await(
                    "it is decided early",
                    Duration.ofSeconds(10),
                    () -> !login.send(Login.newUser(), "wrong")
                            .header("RateLimit")
                            .isEmpty());
            login.assertThatTheRecipeHolds();
        }
    }

    @Test
    void theRecipeHoldsOnJsonAndOnMultipart() {
        Login.byJson(http(), "/json").assertThatTheRecipeHolds();
        Login.byMultipart(http(), "/parts").assertThatTheRecipeHolds();
    }

    @Test
    void aUserWhoIsSignedInByBasicIsNotLockedOutForMissingPages() {
        assertThat(http().signedIn(Login.newUser(), "right").statuses("/basic/missing", 7))
                .containsOnly(404);
    }

    @Test
    void aPlainLimitCountsWhatTheFilterAnswers() {
        Http guesser = from("192.0.2.1");
        assertThat(Stream.generate(() -> guesser.form("/filter/form-plain", "username", "a", "password", "b")
                                .status())
                        .limit(7))
                .containsExactly(401, 401, 401, 401, 401, 429, 429);
    }

    @Test
    void otherRefusalsKeepTheirCorsHeadersAndPreflightsAreLeftAlone() {
        Http script = from("192.0.2.2").with("Origin", "https://app.example");
        assertThat(Stream.generate(() -> script.with("Access-Control-Request-Method", "GET")
                                .send("OPTIONS", "/page/plain", "")
                                .status())
                        .limit(7))
                .containsOnly(204);
        assertThat(script.with("X-Wrong-Token", "1").get("/page/plain").status())
                .isEqualTo(401);
        assertThat(script.statuses("/page/plain", 5)).containsExactly(200, 200, 200, 200, 429);
        assertThat(script.get("/page/plain").header("Access-Control-Allow-Origin"))
                .isEqualTo("*");
    }

    @Test
    void aStageThatIsSetCountsOnlyWhatReachesIt() {
        assertThat(from("192.0.2.3").with("X-Wrong-Token", "1").statuses("/page/staged", 3))
                .containsOnly(401);
        assertThat(from("192.0.2.3").statuses("/page/staged", 2)).containsExactly(200, 429);
    }

    @Test
    void aChargeThatWasMadeEarlyIsStillAllOrNothingAndFollowsTheFiltersAddress() {
        from("192.0.2.4").with("X-Wrong-Token", "1").get("/page/both");
        Http client = from("192.0.2.5");
        assertThat(client.with("X-User", "ann").statuses("/page/both", 5)).containsExactly(200, 429, 429, 429, 429);
        assertThat(client.with("X-User", "bob")
                        .with("X-Real-Client", "203.0.113.9")
                        .get("/page/both")
                        .header("RateLimit"))
                .contains("\"ahead\";r=2");
        assertThat(client.with("X-User", "cy").get("/page/both").header("RateLimit"))
                .contains("\"ahead\";r=1");
    }

    @Test
    void anExceptionThatAFilterTurnsIntoA401IsNotRefundedAsA500() {
        assertThat(from("192.0.2.6").statuses("/page/throw", 3)).containsExactly(401, 401, 429);
    }

    private static String part(String headers, String value) {
        return "--edge\r\nContent-Disposition: form-data; " + headers + "\r\n\r\n" + value + "\r\n";
    }

    /** Each body names the locked account josé-N, where N stands for its number. */
    static Stream<Arguments> disguises() {
        String end = "--edge--\r\n";
        return Stream.of(
                arguments("", FORM, "username=jos%C3%A9-N", 429, ""),
                arguments("", FORM, "%75sername=+JOS%45%CC%81-N%00", 429, ""),
                arguments("", FORM, "username=%EF%BD%8Aos%C3%A9-N%C2%A0", 429, ""),
                arguments("", FORM, "username=jo%E2%80%8Bse-N", 429, ""),
                arguments("", FORM, "Username=jose-N", 429, ""),
                arguments("", FORM + "; charset=ISO-8859-1", "username=jos%E9-N", 429, ""),
                arguments("", FORM + "; charset=KOI8-R", "username=jos%C3%A9-N", 400, "charset"),
                arguments("", FORM + "; charset=IBM037", "username=jose-N", 400, "charset"),
                arguments("", FORM, "username=other&username=jose-N", 400, "conflicting"),
                arguments("", FORM, "{\"username\":\"jose-N\",\"x\":\"&username=other&\"}", 429, ""),
                arguments("", FORM, "/*&username=other&*/{\"username\":\"jose-N\"}", 400, "not valid JSON"),
                arguments("", JSON, "\uFEFF {\"user\\u006eame\":\"jos\\u00e9-N\"}", 429, ""),
                arguments("", "text/plain", "{\"username\":\"jose-N\"}", 429, ""),
                arguments(
                        "",
                        "application/vnd.shop+json",
                        "{\"a\":{\"username\":\"other\"},\"username\":\"jose-N\"}",
                        429,
                        ""),
                arguments("?username=other", JSON, "{\"username\":\"jose-N\"}", 400, "conflicting"),
                arguments("", JSON, "{\"username\":\"other\",\"USERNAME\":\"jose-N\"}", 400, "conflicting"),
                arguments("", JSON, "{\"username\":[\"jose-N\"]}", 400, "not one text"),
                arguments("", JSON, "[{\"username\":\"jose-N\"}]", 400, "not one text"),
                arguments("", JSON, "{\"username\":1e2}", 400, "exponent"),
                arguments("?username=other", JSON, "{username:'jose-N'}", 400, "not valid JSON"),
                arguments("", JSON + "; charset=ISO-8859-1", "{\"username\":\"josé-N\"}", 400, "charset"),
                arguments("", JSON, "{\"a\":" + "[".repeat(64) + "]".repeat(64) + "}", 400, "64 deep"),
                arguments(
                        "?username=other",
                        "application/xml",
                        "<a><username>jose-N</username></a>",
                        415,
                        "neither a form nor JSON"),
                arguments("", MULTIPART, part("name=\"username\"", "José-N") + end, 429, ""),
                arguments("", MULTIPART, part("name=username", "jose-N") + end, 429, ""),
                arguments("?username=other", MULTIPART, part("name=\"username\"", "jose-N") + end, 400, "conflicting"),
                arguments(
                        "",
                        MULTIPART,
                        part("name=\"username\"", "other") + part("name=\"username\"", "jose-N") + end,
                        400,
                        "conflicting"),
                arguments("", MULTIPART, part("name=\"username\"; filename=\"a\"", "jose-N") + end, 400, "is a file"),
                arguments(
                        "",
                        MULTIPART,
                        part("name=\"username\"", "other") + part("name=\"user\\name\"", "jose-N") + end,
                        400,
                        "malformed"),
                arguments(
                        "",
                        MULTIPART,
                        part("name=\"username\"", "other") + end + part("name=\"username\"", "jose-N") + end,
                        400,
                        "malformed"),
                arguments(
                        "",
                        MULTIPART,
                        part("name=\"username\"\r\nContent-Transfer-Encoding: quoted-printable", "=6Aose-N") + end,
                        400,
                        "transfer encoding"));
    }

    @ParameterizedTest
    @MethodSource("disguises")
    void noBodyGivesALockedAccountAFreshBudget(String query, String type, String body, int status, String cause) {
        String number = "-" + Math.abs((long) (query + type + body).hashCode());
        assertThat(Login.byJson(http(), "/raw").statuses("josé" + number, "wrong", 5))
                .containsOnly(401);

        Http.Answer answer = http().post("/raw" + query, type, body.replace("-N", number));

        assertThat(answer.status()).as(answer.body()).isEqualTo(status);
        assertThat(answer.body()).contains(cause);
    }

    @Test
    void jsonInAnotherEncodingIsRefused() {
        String json = Login.json("ana", "wrong");
        assertThat(http().post("/raw?username=other", "text/plain", json.getBytes(UTF_16))
                        .status())
                .isEqualTo(400);
        // Jackson takes these two bytes for an "a".
        assertThat(http().post(
                                "/raw",
                                JSON,
                                json.replace("ana", "\u00C1\u00A1na").getBytes(ISO_8859_1))
                        .body())
                .contains("not in UTF-8");
        assertThat(http().with("Content-Encoding", "gzip")
                        .post("/raw", JSON, json)
                        .status())
                .isEqualTo(415);
    }

    @Test
    void aBanHoldsInEveryEncodingAndOnANestedField() {
        String user = Login.byForm(http(), "/parts").lockedUser();
        assertThat(Login.byMultipart(http(), "/parts").send(user, "right").status())
                .isEqualTo(429);
        assertThat(Login.byMultipart(http(), "/parts").checks(user)).isEqualTo(5);

        Login nested = new Login(
                http(),
                (client, name, password) ->
                        client.post("/nested", JSON, "{\"user\":{\"id\":1,\"email\":\"" + name + "\"}}"));
        assertThat(http().form("/nested", "user.email", nested.lockedUser()).status())
                .isEqualTo(429);
    }

    @Test
    void theApplicationStillReadsItsWholeBody() {
        String json = Login.json(Login.newUser(), "x".repeat(1_000_000));
        assertThat(http().post("/raw?q=1", JSON, json).header("X-Read")).isEqualTo(json.length() + " 1");
        String parts = part("name=\"username\"", Login.newUser())
                + part("name=\"cv\"; filename=\"cv.pdf\"", "x".repeat(1_000_000)) + "--edge--\r\n";
        assertThat(http().post("/raw?q=2", MULTIPART, parts).header("X-Read")).isEqualTo(parts.length() + " 2");
    }

    @Test
    void aKeyInTheQueryLetsAnyUploadThrough() {
        String large = "x".repeat(3_000_000);
        assertThat(Stream.of(JSON, MULTIPART, "text/csv")
                        .map(type -> http().post("/upload?token=t", type, large).header("X-Read")))
                .containsOnly("3000000 null");
        assertThat(http().post("/upload?token=t", JSON, "{}").status()).isEqualTo(429);
    }

    @Test
    void noSpellingOfBasicGivesALockedAccountAFreshBudget() {
        String user = Login.byBasic(http(), "/basic/page").lockedUser();
        String credentials = Base64.getEncoder().encodeToString((user + ":right").getBytes(UTF_8));
        for (String scheme : List.of("basic ", "BASIC  ", "BasicX")) {
            assertThat(http().with("Authorization", scheme + credentials)
                            .get("/basic/page")
                            .status())
                    .isEqualTo(429);
        }
        assertThat(http().with("Authorization", "Basic !" + credentials)
                        .get("/basic/page")
                        .body())
                .contains("not valid Base64");
        assertThat(http().signedIn(user, "right")
                        .with("Origin", "https://a.example")
                        .with("Access-Control-Request-Method", "GET")
                        .send("OPTIONS", "/basic/page", "")
                        .status())
                .isEqualTo(429);
    }
}
