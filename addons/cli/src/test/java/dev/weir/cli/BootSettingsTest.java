package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BootSettingsTest {
    private static final String YAML = """
        ratelimit:
          policy:
            api:
              paths:
                - /a
                - /b/*
              rate: ${NO_SUCH_VARIABLE:5/min}
        spring.profiles.group.live: prod
        ---
        spring.config.activate.on-profile: prod & !test
        ratelimit.policy.api.rate: 1/min
        """;

    private static final String PROPERTIES = """
        ratelimit.policy.api.paths[0]=/a
        ratelimit.policy.api.paths[1]=/b/*
        ratelimit.policy.api.rate=5/min
        spring.profiles.group.live=prod
        #---
        spring.config.activate.on-profile=prod & !test
        ratelimit.policy.api.rate=1/min
        """;

    private static Path saved(String name, String text, Charset charset) {
        return Local.io(() -> Files.writeString(Local.folder("boot").resolve(name), text, charset));
    }

    private static Path saved(String name) {
        return saved(name, name.endsWith("yml") ? YAML : PROPERTIES, UTF_8);
    }

    private static String rateOf(Path file, Object... more) {
        Cli check = Cli.run(Stream.concat(Stream.of("check", file, "--request", "GET /b/c"), Stream.of(more))
                .toArray());
        assertThat(check.exit()).as(check.out() + check.err()).isZero();
        return check.out().replaceFirst("(?s).*api: (\\S+) by.*", "$1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"application.yml", "application.properties"})
    void aDocumentAppliesOnlyUnderItsProfiles(String name) throws IOException {
        Path file = saved(name);
        Files.writeString(file.resolveSibling("application-eu.properties"), "ratelimit.policy.api.rate=7/min");
        assertThat(Stream.of("prod", "live", "prod,test", "prod,eu").map(profile -> rateOf(file, "--profile", profile)))
                .containsExactly("1/min", "1/min", "5/min", "7/min");
        assertThat(rateOf(file)).isEqualTo("5/min");
    }

    @ParameterizedTest
    @ValueSource(strings = {"application.yml", "application.properties", "microprofile-config.properties"})
    void aSuggestionTakesEffectUnderItsProfile(String name) throws IOException {
        Path file = name.startsWith("micro")
                ? saved(
                        name,
                        "ratelimit.policy.api.paths=/b/*\nratelimit.policy.api.rate=5/min\n%prod.ratelimit.policy.api.rate=1/min\n",
                        UTF_8)
                : saved(name);
        String out = Cli.replay(
                        file,
                        "--profile",
                        "prod",
                        "--suggest",
                        Cli.file(
                                "203.0.113.7 - - [31/Jan/2030:18:00:00 +0000] \"GET /b/c HTTP/1.1\" 200 5\n".repeat(3)))
                .out();
        Files.writeString(
                file, Files.readString(file).replaceAll("%prod.*\n", "") + out.substring(out.indexOf("\n# ")));
        assertThat(List.of(rateOf(file, "--profile", "prod"), rateOf(file))).containsExactly("3/min", "5/min");
    }

    @Test
    void aMistakeInAnyProfileOrInTheYamlItselfIsFound() {
        assertThat(Cli.run("check", saved("application.yml", YAML.replace("1/min", "1/mn"), UTF_8))
                        .out())
                .contains("error (profile prod)");
        assertThat(Cli.run("check", saved("application.yml", "ratelimit:\n\tjdbc.password: hunter2", UTF_8))
                        .err())
                .contains("line 2 of application.yml is not valid YAML")
                .doesNotContain("hunter2");
        assertThat(rateOf(saved("application.yml", "\uFEFF" + YAML.replace("\n", "\r\n"), UTF_8)))
                .isEqualTo("5/min");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "ISO-8859-1"})
    void anotherEncodingIsNamedAsTheCause(String charset) {
        Cli check = Cli.run("check", saved("application.properties", "# für\n" + PROPERTIES, Charset.forName(charset)));
        assertThat(check.err()).contains("application.properties is not in UTF-8");
        assertThat(check.exit()).isOne();
    }
}
