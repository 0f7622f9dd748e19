package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.testing.Login;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

class JakartaSecuritySeveralIT extends WithJakartaSecurity {
    @Deployment(testable = false)
    static WebArchive several() {
        return with(
                "several",
                Login.recipe("account", "POST /secret/*", "lower(param:username)"),
                Mechanisms.Chooser.class,
                Mechanisms.Redirecting.class);
    }

    @Test
    void theRecipeHoldsWhereTheApplicationChoosesAmongMechanisms() {
        Login login = new Login(
                Wars.client(url),
                (client, user, password) -> client.form("/secret/login", "username", user, "password", password));
        assertThat(login.send("first", "right").header("Location")).endsWith("/VALID");
        assertThat(login.send("first", "wrong").header("Location")).endsWith("/INVALID");

        login.assertThatTheRecipeHolds();
    }
}
