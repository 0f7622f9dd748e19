package dev.weir.config.internal;

import static dev.weir.Fixtures.load;
import static dev.weir.Fixtures.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Logged;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.config.Policies;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.memory.InMemoryStore;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String CLEAN = """
            ratelimit.policy.my-api.paths=/api/*, POST /login
            ratelimit.policy.my-api.exclude-paths=/api/health
            ratelimit.policy.my-api.rate=5/s burst 20
            ratelimit.policy.my-api.rate.free-plan=1/s
            ratelimit.policy.my-api.algorithm=token-bucket
            ratelimit.policy.my-api.max-wait=2s
            ratelimit.policy.my-api.zone=America/New_York
            ratelimit.policy.my-api.message=Später
            """;

    @TempDir
    Path classes;

    private static Settings read(Properties properties) {
        return SettingsReader.read(Sources.of(properties).entries(), List.of(), Set.of());
    }

    /** Through SmallRye Config, as a server would. */
    private Settings readFile(byte[] bytes) throws IOException {
        Files.write(
                Files.createDirectories(classes.resolve("META-INF")).resolve("microprofile-config.properties"), bytes);
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            return SettingsReader.read(Sources.of(loader).entries(), List.of(), Set.of());
        }
    }

    private static List<Object> meaning(Settings settings) {
        assertThat(settings.policies()).hasSize(1);
        PolicySettings policy = settings.policies().get(0);
        PolicyDefinition is = policy.definition();
        return List.of(
                is.id(),
                is.rates(),
                is.plans(),
                is.algorithm(),
                is.maxWait(),
                is.zone(),
                is.message(),
                policy.excludedPaths().size(),
                policy.paths().stream()
                        .map(path -> List.of(path.methods(), path.segments()))
                        .toList());
    }

    static Stream<String> otherWaysToSaveIt() {
        return Stream.of(
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.strip(),
                "\uFEFF" + CLEAN,
                "\uFEFF  " + CLEAN,
                "\uFEFF# Limits\n\n" + CLEAN,
                CLEAN.replace("=", " \t= ").replace("\n", "  \n\n  "),
                CLEAN.replace("=", ": "),
                CLEAN.replace(", ", ",\\\n   "),
                CLEAN.replace("ratelimit.policy.my-api", "RateLimit.Policy.My_API")
                        .replace("max-wait", "maxWait")
                        .replace("token-bucket", "TOKEN_BUCKET")
                        .replace("America", "america")
                        .replace("POST", "post"),
                CLEAN.replace("5/s burst", "\u00a05 per Second\u00a0BURST"),
                CLEAN.replace("ä", "\\u00e4"),
                CLEAN.replace("=2s", "=${wait}") + "wait=${unset:2s}",
                "mp.config.profile=live\n%test.ratelimit.policy.my-api.rate=9/s\n%live." + CLEAN);
    }

    @ParameterizedTest
    @MethodSource("otherWaysToSaveIt")
    void aFileMeansTheSameHoweverItIsSaved(String file) throws IOException {
        assertThat(meaning(readFile(file.getBytes(UTF_8)))).isEqualTo(meaning(read(load(CLEAN))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "UTF-32", "windows-1252"})
    void anotherEncodingStopsTheDeployment(String charset) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> readFile(CLEAN.getBytes(Charset.forName(charset))))
                .withMessageContaining("save it as UTF-8");
    }

    @Test
    void environmentVariablesAloneMakeAPolicyAndUnknownOnesOnlyWarn() {
        Properties variables = new Properties();
        load(CLEAN + "ratelimit.redis.port=6379")
                .forEach((name, value) ->
                        variables.put(name.toString().toUpperCase(Locale.ROOT).replaceAll("\\W", "_"), value));
        Settings settings =
                SettingsReader.read(Sources.entries(variables, "environment", 1, true), List.of(), Set.of());
        assertThat(meaning(settings)).isEqualTo(meaning(read(load(CLEAN))));
        assertThat(settings.warnings()).anyMatch(warning -> warning.contains("RATELIMIT_REDIS_PORT"));
    }

    @Test
    void aHigherSourceWinsUnderAnySpellingAndCanErase() {
        List<ConfigEntry> entries = new ArrayList<>(Sources.entries(
                load("RATELIMIT_POLICY_MYAPI_RATE=9/h\nRATELIMIT_POLICY_MY_API_PATHS="), "environment", 1, true));
        entries.addAll(Sources.of(load(CLEAN)).entries());
        PolicySettings policy =
                SettingsReader.read(entries, List.of(), Set.of()).policies().get(0);
        assertThat(Policy.of(policy.definition())).hasToString("my-api: 9/h");
        assertThat(policy.paths()).isEmpty();
        assertThat(policy.origin()).isEqualTo("environment");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ratelimit.policy.api.pahts=/a|did you mean ratelimit.policy.api.paths?",
                "ratelimit.policies.api.paths=/a|did you mean ratelimit.policy.api.paths?",
                "ratelimit.api.paths=/a|did you mean ratelimit.policy.api.paths?",
                "rate-limit.policy.api.paths=/a|did you mean ratelimit.policy.api.paths?",
                "ratelimt.policy.api.paths=/a|did you mean ratelimit.policy.api.paths?",
                "ratelimit.policy.api.rates.pro=1/s|did you mean ratelimit.policy.api.rate.pro?",
                "ratelimit.redis.uri=redis://x|did you mean ratelimit.redis.url?",
                "ratelimit.policy.apj.paths=/a|ratelimit.policy.apj.rate is missing",
                "ratelimit.policy.api.paths=|paths is empty",
                "ratelimit.policy.api.paths=${nowhere}|${nowhere} is not set",
                "ratelimit.policy.API.rate=6/s|one setting with two values",
                "ratelimit.policy.api.algorithm=calendar|counts by the minute",
                "ratelimit.policy.api.mode=shadwo|did you mean \"shadow\"",
                "ratelimit.policy.api.ban=15|with its unit",
                "ratelimit.policy.api.cost=-1|whole number",
                "ratelimit.policy.api.zone=Europe/Berlim|Europe/Berlin",
                "ratelimit.policy.api.refund-on=ok|HTTP statuses",
                "ratelimit.policy.api.exempt=alice|user:alice",
                "ratelimit.enabled=ture|ratelimit.enabled: \"ture\": expected \"true\" or \"false\"",
                "ratelimit.trusted-proxies=nginx|never looked up",
                "ratelimit.trusted-proxies=10.0.0.0/33|no address or CIDR",
                "ratelimit.namespace=a{b}|a namespace is",
                "ratelimit.redis.timeout=0s|at least 1 ms",
                "ratelimit.memory.budget=64|a size in MB or GB",
                "ratelimit.memory.budget=0MB|a size in MB or GB",
                "ratelimit.redis.config=nowhere.yaml|no such file",
                "ratelimit.http.headers=none, ietf|expected \"ietf\"",
                "ratelimit.admin.path=/|a path of its own",
                "ratelimit.key.user=header:X-User|built in"
            })
    void aWrongSettingIsNamedWithItsCure(String line, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Policies.from(load("ratelimit.policy.api.rate=5/s\n" + line)))
                .withMessageContaining(message);
    }

    @Test
    void allProblemsComeInOneMessageWithNoPassword() throws IOException {
        Path yaml =
                Files.writeString(classes.resolve("redisson.yaml"), "singleServerConfig:\n  password: hunter2: [\n");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(settings(
                        "policy.a.rate=5/mn",
                        "policy.a.key=usr",
                        "policy.b.rate=1/s, 2/min",
                        "policy.b.algorithm=redisson",
                        "redis.url=http://:hunter2@localhost",
                        "redis.config=" + yaml)))
                .withMessageContainingAll(
                        "5 problems",
                        "ratelimit.policy.a.rate: \"5/mn\"",
                        "100/min",
                        "\"usr\"",
                        "ratelimit.policy.b:",
                        "redis://localhost:6379",
                        "line 2")
                .withMessageNotContaining("hunter2");
    }

    @Test
    void anApplicationsOwnSimilarNamesAreLeftAlone() {
        assertThat(Policies.from(load("ratelimiter.enabled=maybe\nrate.limit=5\nprivacy.policy.page.paths=x")))
                .isEmpty();
    }

    @Test
    void aPolicyWhoseRateMayBeInAnAnnotationIsCheckedAndLeftOut() {
        Properties file = settings(
                "policy.api.rate=5/s",
                "policy.api.paths=/a",
                "policy.api2.paths=/b",
                "policy.login.refund-on=2xx",
                "strict=true");
        try (Logged log = new Logged()) {
            assertThat(Policies.from(file)).extracting(Policy::name).containsExactly("api");
            assertThat(log.containing("\"login\" has no rate")).hasSize(1);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(file))
                .withMessageContaining("login.rate is missing");
        file.setProperty("ratelimit.policy.login.ban", "15");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Policies.from(file))
                .withMessageContaining("login.ban");
    }

    @Test
    void disabledRefusesNothing() {
        RateLimiter limiter = RateLimiter.builder(InMemoryStore.create())
                .policies(Policies.from(settings("enabled=No", "policy.p.rate=0/s")))
                .build();
        assertThat(limiter.tryAcquire("p", "ana").allowed()).isTrue();
    }

    @Test
    void aKeyThatTheClientChoosesIsWarnedOfUnlessAnotherPolicyStandsBehindIt() {
        String keyed =
                "ratelimit.policy.a.rate=1/s\nratelimit.policy.a.key=header:X-Key\nratelimit.policy.a.paths=/api/a\nratelimit.policy.b.rate=9/s\nratelimit.policy.b.paths=";
        assertThat(read(load(keyed + "/other")).warnings())
                .singleElement()
                .asString()
                .contains("key=ip");
        assertThat(read(load(keyed + "/api/*")).warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "budget, 64MB, 67108864",
        "budget, 64 mb, 67108864",
        "budget, 64m, 67108864",
        "budget, 2GiB, 2147483648",
        "max-keys, 5000000, 9223372036854775807"
    })
    void theMemoryBudgetIsASizeAndGivesWayToANumberOfCallers(String name, String value, long bytes) {
        Properties properties = new Properties();
        properties.put("ratelimit.memory." + name, value);

        assertThat(read(properties).fixed().store().memory().bytes()).isEqualTo(bytes);
    }
}
