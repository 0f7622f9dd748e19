package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Local;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckTest {
    private static final String API = "ratelimit.policy.api.rate=5/min\nratelimit.policy.api.paths=/api/*\n";

    @Test
    void aCleanFileExitsWithZeroAndListsWhatARequestMeets() {
        Path file = Cli.file("\uFEFF" + API.replace("\n", "\r\n")
                + "ratelimit.policy.login.paths=POST /api/login\nratelimit.policy.login.rate=1/h\n"
                + "ratelimit.policy.login.stage=early\nratelimit.redis.url=${NO_SUCH_VARIABLE}\n");
        Cli check = Cli.run("check", file, "--request", "post /api/%6cogin;x?y");
        assertThat(check.exit()).isZero();
        assertThat(check.out())
                .containsSubsequence(
                        "note: ratelimit.redis.url",
                        "login: 1/h by ip, at the early stage",
                        "api: 5/min",
                        "is clean, with 2 policies");
        assertThat(Cli.run("check", file, "--request", "GET /other").out()).contains("meets no policy");
    }

    @Test
    void badUsageExitsWithTwo() {
        assertThat(Stream.of(
                                Cli.run(),
                                Cli.run("check"),
                                Cli.run("check", "no-such-file"),
                                Cli.run("check", Cli.file(API), "--request", "login"))
                        .map(Cli::exit))
                .containsOnly(2);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '`', textBlock = """
            ratelimit.policy.api.key=usr -> --resolver
            ratelimit.policy.api.algoritm=calendar -> did you mean
            %prod.ratelimit.policy.api.rate=5/mn -> error (profile prod)
            ratelimit.redis.url=http://host -> ratelimit.redis.url
            ratelimit.redis.config=missing.yaml -> no such file
            ratelimit.policy.api.rate=9/min -> replaces line 1
            ratelimit.policy.api.exclude-paths=/a/*, \\ ~/b/* -> is not part of
            ratelimit.policy.api.exclude-paths=/a/*,~/b/* -> is not part of
            ratelimit.policy.b.rate=1/s~ratelimit.policy.b.paths=/a/b\\~ /c -> is joined to the path above
            ratelimit.policy.b.rate=1/s~app.dir=C:\\data\\~ratelimit.policy.b.paths=/b -> is part of the value above
            ratelimit.policy.api.exclude-paths=/api/.+ -> is a regular expression
            export ratelimit.strict=true -> is not read as a setting
            [ratelimit.policy.b]~rate=1/s -> is not read as a setting
            ratelimit.policy.b.paths=/b -> has no rate in this file
            ratelimit.policy.b.rate=1/s~ratelimit.policy.b.paths=/t/{id}~ratelimit.policy.b.key=param:id -> write path:id
            """)
    void findsWhatADeploymentWould(String lines, String message) {
        Cli check = Cli.run("check", Cli.file(API + lines.replace('~', '\n')));
        assertThat(check.out()).contains(message);
        assertThat(check.exit()).isOne();
    }

    @Test
    void theExamplesSettingsNeedOnlyTheirResolversNamed() {
        assertThat(Cli.run(
                                "check",
                                Local.project()
                                        .resolve(
                                                "example-war/src/main/resources/META-INF/microprofile-config.properties"),
                                "--resolver",
                                "customer,contract")
                        .out())
                .doesNotContain("error");
    }
}
