package dev.weir.runtime.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weir.Fixtures;
import dev.weir.Logged;
import dev.weir.RateLimitListener;
import dev.weir.config.Policies;
import dev.weir.config.internal.Sources;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.testing.Local;
import dev.weir.testing.SharedRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application's Weir, handed its settings and components with no container around it. */
class WeirTest {
    private static final String DOUBTFUL = "policy.api.key=header:X-Key";

    private static Weir start(Properties settings, Supplier<List<RateLimitListener>> listeners) {
        Components components = new Components() {
            @Override
            public <T> List<T> all(Class<T> type) {
                return type == RateLimitListener.class
                        ? listeners.get().stream().map(type::cast).toList()
                        : List.of();
            }
        };
        return Weir.start(Sources.of(settings), components, List.of());
    }

    @Test
    void aWarningIsLoggedOnceAndListedWhileItsCauseLasts() {
        Properties settings = Fixtures.settings("policy.api.rate=1/s", "policy.api.paths=/*", DOUBTFUL);
        try (Logged log = new Logged()) {
            Weir weir = start(settings, List::of);
            settings.setProperty("ratelimit.policy.api.rate", "2/s");
            weir.settings.refresh();
            assertThat(weir.engine.warnings().list())
                    .singleElement()
                    .asString()
                    .contains("\"api\" counts by header:x-key");
            settings.setProperty("ratelimit.policy.api.key", "ip");
            weir.settings.refresh();
            assertThat(weir.engine.warnings().list()).isEmpty();
            assertThat(log.containing("fresh budget")).hasSize(1);
            weir.stop();
        }
    }

    @Test
    void strictRefusesAWarningAtStartAndNotLater() {
        Properties doubtful = Fixtures.settings("strict=yes", "policy.api.rate=1/s", "policy.api.paths=/*", DOUBTFUL);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(doubtful, List::of))
                .withMessageContainingAll("ratelimit.strict", "fresh budget");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Policies.from(doubtful))
                .withMessageContaining("ratelimit.strict");

        Properties sound = Fixtures.settings("strict=yes", "policy.api.rate=1/s", "policy.api.paths=/*");
        Weir weir = start(sound, List::of);
        sound.putAll(doubtful);
        weir.settings.refresh();
        assertThat(weir.engine.policy("api").definition.key()).hasToString("header:x-key");
        weir.stop();
    }

    @Test
    void aStartThatFailsLeavesNoThread() {
        Properties settings = Fixtures.settings(
                "redis.url=" + SharedRedis.URL, "strict=true", "policy.api.rate=1/s", "policy.api.paths=/*", DOUBTFUL);
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        assertThatIllegalStateException()
                .isThrownBy(() -> start(settings, () -> {
                    throw new IllegalStateException("the listener cannot be made");
                }))
                .withMessage("the listener cannot be made");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(settings, List::of))
                .withMessageContaining("ratelimit.strict");
        assertThat(before).containsAll(Thread.getAllStackTraces().keySet());
    }

    @Test
    void anOverrideThatIsRevertedWhileTheRedissonFileIsAwayEndsOnceItIsBack(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("redisson.yaml"), "singleServerConfig:\n  address: " + SharedRedis.URL);
        Weir weir = start(
                Fixtures.settings(
                        "redis.config=" + file, "namespace=" + SharedRedis.namespace(), "policy.api.rate=1/s"),
                List::of);
        Supplier<String> rate =
                () -> weir.engine.policy("api").definition.rates().toString();
        try {
            weir.settings.override(weir.engine.policy("api").id, new LiveOverride("9/s", "", 0, "operator"));
            Path away = Files.move(file, folder.resolve("away"));
            weir.engine.backend().shared().overrides().write("api", null);
            assertThatIllegalArgumentException()
                    .isThrownBy(weir.settings::refreshOverrides)
                    .withMessageContaining("no such file");
            assertThat(rate.get()).isEqualTo("[9/s]");
            Files.move(away, file);
            Local.await("the override ends", ofSeconds(10), () -> rate.get().equals("[1/s]"));
        } finally {
            weir.stop();
        }
    }
}
