package dev.weir.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares what the three earlier runs of {@code ShopTest} saw. */
class SameBehaviourTest {
    /** Weir's own, and Boot's settings for Netty, which Redisson brings. */
    private static final String ADDED_BEANS = "(?i)bean (weir|ratelimit|dev\\.weir\\.(?!shop)|\\S*netty).*";

    private static List<String> seen(String way) throws IOException {
        return Files.readAllLines(Path.of("target/seen-" + way + ".txt"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"no-limits", "disabled"})
    void theStarterChangesNothingThatItDoesNotLimit(String way) throws IOException {
        assertThat(seen("without-starter")).hasSizeGreaterThan(200).noneMatch(line -> line.matches(ADDED_BEANS));
        assertThat(seen(way)).contains("bean weir: dev.weir.runtime.internal.Application$Member");
        assertThat(seen(way))
                .filteredOn(line -> !line.matches(ADDED_BEANS))
                .containsExactlyInAnyOrderElementsOf(seen("without-starter"));
    }
}
