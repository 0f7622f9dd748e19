package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.it.probe.signin.Passwords;
import dev.weir.testing.Http;
import dev.weir.testing.Login;
import java.net.URL;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.OperateOnDeployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The recipe on the logins that a server runs before any filter. WildFly wants to know a user who signs in, so two are in its realm. */
class JakartaSecurityIT extends ServerTest {
    /** A nested class would bring its siblings along, and an application can have only one mechanism. */
    private static WebArchive with(String name, Class<?> mechanism, String settings) {
        WebArchive war = Wars.withBeans(
                Wars.plain(name, "ratelimit.strict=true\nratelimit.trusted-proxies=loopback\n" + settings)
                        .addClasses(Passwords.class, Mechanisms.class));
        Stream.of(Mechanisms.Form.class, Mechanisms.Basic.class, Mechanisms.Json.class)
                .filter(other -> other != mechanism)
                .forEach(
                        other -> war.delete("WEB-INF/classes/" + other.getName().replace('.', '/') + ".class"));
        return war;
    }

    @Deployment(name = "form", testable = false)
    static WebArchive form() {
        return with(
                "form",
                Mechanisms.Form.class,
                Login.recipe("account", "POST /j_security_check", "lower(param:j_username)"));
    }

    @Deployment(name = "basic", testable = false)
    static WebArchive basic() {
        return with(
                "basic",
                Mechanisms.Basic.class,
                Login.recipe("account", "/secret/*", "basic") + Wars.redis() + "ratelimit.redis.timeout=10s");
    }

    @Deployment(name = "json", testable = false)
    static WebArchive json() {
        return with("json", Mechanisms.Json.class, Login.recipe("account", "POST /secret/*", "lower(param:username)"));
    }

    @Test
    @OperateOnDeployment("form")
    void theRecipeHoldsOnAForm(@ArquillianResource @OperateOnDeployment("form") URL url) {
        Login login = new Login(
                Wars.client(url),
                (client, user, password) -> client.with(
                                "Cookie",
                                client.get("/secret/page").header("Set-Cookie").replaceFirst(";.*", ""))
                        .form("/j_security_check", "j_username", user, "j_password", password));

        login.assertThatTheRecipeHolds("regular", "forgetful");
        assertThat(login.send("regular", "right").header("Location")).contains("/secret/page");
        assertThat(login.send("regular", "wrong").header("Location")).contains("/failed");
        assertThat(Wars.client(url)
                        .form("/secret/j_security_check", "j_username", login.lockedUser(), "j_password", "right")
                        .status())
                .as("the mechanism answers in any folder")
                .isEqualTo(429);
    }

    @Test
    @OperateOnDeployment("basic")
    void theRecipeHoldsOnHttpBasic(@ArquillianResource @OperateOnDeployment("basic") URL url) {
        Http http = Wars.client(url);
        Login.byBasic(http, "/secret/page").assertThatTheRecipeHolds("regular", "forgetful");
        assertThat(http.signedIn("regular", "right").statuses("/secret/missing", 7))
                .containsOnly(404);
        assertThat(http.statuses("/secret/page", 7))
                .as("a browser asks without a password first")
                .containsOnly(401);
    }

    @Test
    @OperateOnDeployment("json")
    void theRecipeHoldsOnAMechanismOfOnesOwn(@ArquillianResource @OperateOnDeployment("json") URL url) {
        Http http = Wars.client(url);
        Login login = Login.byJson(http, "/secret/login");
        assertThat(login.send("first", "wrong").status()).isEqualTo(401);

        login.assertThatTheRecipeHolds();
        assertThat(http.with("X-Token", "1")
                        .post("/secret/page", "application/json", "{\"a\":1}")
                        .body())
                .as("the body that Weir has read reaches the servlet")
                .isEqualTo("guest 7");
    }
}
