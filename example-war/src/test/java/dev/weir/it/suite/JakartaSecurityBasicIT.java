package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.signin.Mechanisms;
import dev.weir.testing.Http;
import dev.weir.testing.Login;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

class JakartaSecurityBasicIT extends WithJakartaSecurity {
    @Deployment(testable = false)
    static WebArchive basic() {
        return with(
                "basic",
                Login.recipe("account", "/secret/*", "basic") + Wars.redis() + "ratelimit.redis.timeout=10s",
                Mechanisms.Basic.class);
    }

    @Test
    void theRecipeHoldsOnHttpBasic() {
        Http http = Wars.client(url);
        Login.byBasic(http, "/secret/page").assertThatTheRecipeHolds("regular", "forgetful");
        assertThat(http.signedIn("regular", "right").statuses("/secret/missing", 7))
                .containsOnly(404);
        assertThat(http.statuses("/secret/page", 7))
                .as("a browser asks without a password first")
                .containsOnly(401);
    }
}
