package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The starter needs none of the libraries that it can work with, such as Spring Security, Actuator or Kotlin. */
class BareAppIT {
    @ParameterizedTest
    @CsvSource({"3.5.16, webflux", "4.2.0, webflux", "3.5.16, web"})
    void oneWebStarterIsEnough(String version, String starter, @TempDir Path folder) throws IOException {
        OutsideApp app = OutsideApp.bare(version, starter, folder);
        assertThat(app.libraries()).noneMatch(jar -> jar.startsWith("spring-security"));
        try (OutsideApp.Run shop = app.start(
                        Map.of(),
                        "--ratelimit.usage.path=/usage",
                        "--ratelimit.admin.role=operator",
                        "--ratelimit.overload.paths=/*",
                        "--ratelimit.policy.partner.urls=https://partner.example",
                        "--ratelimit.policy.partner.rate=1/s")
                .ready()) {
            assertThat(shop.http().statuses("/api/search", 6)).containsExactly(200, 200, 200, 200, 200, 429);
            assertThat(shop.http().statuses("/export", 2)).containsExactly(200, 429);
            assertThat(shop.http().get("/usage").body()).contains("\"used\":5");
            assertThat(shop.http().get("/ratelimit/api/state").status()).isEqualTo(401);
        }
    }
}
