package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.testing.Login;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

class JakartaSecurityFormIT extends WithJakartaSecurity {
    @Deployment(testable = false)
    static WebArchive form() {
        return with(
                "form",
                Login.recipe("account", "POST /j_security_check", "lower(param:j_username)"),
                Mechanisms.Form.class);
    }

    @Test
    void theRecipeHoldsOnAForm() {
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
}
