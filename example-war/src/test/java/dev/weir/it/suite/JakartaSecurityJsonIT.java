package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.testing.Http;
import dev.weir.testing.Login;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

class JakartaSecurityJsonIT extends WithJakartaSecurity {
    @Deployment(testable = false)
    static WebArchive json() {
        return with("json", Login.recipe("account", "POST /secret/*", "lower(param:username)"), Mechanisms.Json.class);
    }

    @Test
    void theRecipeHoldsOnAMechanismOfOnesOwn() {
        Http http = Wars.client(url);
        Login login = Login.byJson(http, "/secret/login");
        assertThat(login.send("first", "wrong").status()).isEqualTo(401);

        login.assertThatTheRecipeHolds();
        assertThat(http.with("X-Token", "1")
                        .post("/secret/page", "application/json", "{\"a\":1}")
                        .body())
                .as("the body that Weir has read reaches the servlet")
                .isEqualTo("regular 7");
    }
}
