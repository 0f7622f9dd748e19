package dev.weir.it.fleet;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Payara says that it is ready after a failed deployment, so this asks the server what it serves. */
class MistakesOnPayaraIT {
    @Test
    void aMisspeltSettingStopsTheDeploymentAndIsNamed() {
        try (AppServer payara =
                new AppServer("payara", Wars.export(Wars.example("ratelimit.policy.export.pahts=/a")), Map.of())) {
            Local.await("Payara has started", ofMinutes(3), () -> payara.log().contains("ready in"));
            assertThat(payara.log()).contains("did you mean ratelimit.policy.export.paths?");
            assertThat(payara.http.get("/example.js").status()).isEqualTo(404);
        }
    }
}
