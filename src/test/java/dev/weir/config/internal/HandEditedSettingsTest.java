package dev.weir.config.internal;

import static dev.weir.Fixtures.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Policy;
import dev.weir.internal.key.Network;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.testing.Local;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that deploy, and that must mean what their author meant or draw a warning. */
class HandEditedSettingsTest {
    private static final String RATE = "ratelimit.policy.api.rate=5/s\n";
    private static final String PATHS = "ratelimit.policy.api.paths=";

    @TempDir
    Path classes;

    private final List<String> warnings = new ArrayList<>();

    private ClassLoader application(String name, String file) {
        return Local.io(() -> {
            Files.writeString(
                    Files.createDirectories(classes.resolve("META-INF")).resolve(name), file);
            return new URLClassLoader(new URL[] {classes.toUri().toURL()});
        });
    }

    private ClassLoader application(String file) {
        return application("microprofile-config.properties", file);
    }

    private Settings read(Sources sources, AnnotatedPolicy... annotations) {
        Settings settings = SettingsReader.read(
                sources.entries(List.of(annotations)), List.of(annotations), Set.of("customer", "contract"));
        warnings.addAll(sources.warnings());
        warnings.addAll(settings.warnings());
        return settings;
    }

    /** Through SmallRye Config, as a server would. */
    private Settings read(String file) {
        return read(Sources.of(application(file)));
    }

    private static String rate(Settings settings) {
        return RateSyntax.format(settings.policies().get(0).definition().rates());
    }

    static Stream<Arguments> doubtfulFiles() {
        return Stream.of(
                Arguments.of(RATE + PATHS + "/a\n" + RATE.replace("5", "500"), "line 3 of", "replaces line 1"),
                Arguments.of(RATE + PATHS + "/a/*, \\ \n  /b/*", "\"/b/*\"", "not even a space"),
                Arguments.of(
                        RATE + PATHS + "/a/*,\n  POST /b", "\"POST /b\"", "is not part of ratelimit.policy.api.paths"),
                Arguments.of(RATE + PATHS + "/a/*\r\n  /b/*", "\"/b/*\"", "is not part of"),
                Arguments.of(
                        "ratelimit.policy.api.rate=5/s,\n  100/h",
                        "\"100/h\"",
                        "is not part of ratelimit.policy.api.rate"),
                Arguments.of(
                        RATE + "ratelimit.policy.api.exempt=user:ann,\n  user:bob", "\"user:bob\"", "is not part of"),
                Arguments.of(RATE + PATHS + "/a/*\\\n  /b/*", "\"/b/*\"", "put a comma"),
                Arguments.of(RATE + "app.dir=C:\\data\\\n" + PATHS + "/a", "line 3 of", "ends with a backslash"),
                Arguments.of(
                        RATE + "export " + PATHS + "/a",
                        "\"export ratelimit.policy.api.paths=/a\"",
                        "nothing before it"),
                Arguments.of(RATE + "\u00a0 \u00a0 " + PATHS + "/a", "line 2 of", "no-break space"),
                Arguments.of("[ratelimit.policy.api]\nrate=5/s", "\"[ratelimit.policy.api]\"", "no sections"),
                Arguments.of(
                        "export ratelimit.redis.url=redis://:hunter2@127.0.0.1",
                        "ratelimit.redis.url...",
                        "nothing before it"),
                Arguments.of(RATE + PATHS + "/api/.+", "\"/api/.+\"", "is a regular expression"),
                Arguments.of(
                        RATE + "ratelimit.policy.api.exclude-paths=/v[12]/health",
                        "\"/v[12]/health\"",
                        "is a regular expression"),
                Arguments.of(RATE + "ratelimit.policy.api.exempt=user:ann #boss", "\"user:ann #boss\"", "comment"));
    }

    @ParameterizedTest
    @MethodSource("doubtfulFiles")
    void aLineThatCannotBeMeantIsQuotedWithItsCause(String file, String quote, String cause) {
        boolean mayBeMeant = List.of("put a comma", "comment").contains(cause);
        List<String> errors = new ArrayList<>(Sources.of(application(file)).errors());
        try {
            read(file);
        } catch (IllegalArgumentException e) {
            errors.add(e.getMessage());
        }
        assertThat(mayBeMeant ? warnings : errors)
                .singleElement()
                .asString()
                .contains(quote, cause)
                .doesNotContain("hunter2");
        assertThat(mayBeMeant ? errors : warnings).isEmpty();
    }

    @Test
    void aSoundFileDrawsNoWarning() throws IOException {
        read(Files.readString(Local.project()
                        .resolve("example-war/src/main/resources/META-INF/microprofile-config.properties"))
                + """
                ratelimit.policy.login.rate=5/5min
                # ratelimit.policy.old.rate=1/s \\
                app.note=see ratelimit.policy.api
                app.dir=C:\\\\data\\\\
                ratelimit.policy.more.rate=1/s,
                app.name=shop
                ratelimit.policy.more.rate=1/s,
                ratelimit.policy.more.message=See #4 # or ask
                ratelimit.policy.more.paths=\\
                  /a/*,\\
                  GET \\
                  /odata/$metadata, /Products(1)
                """);
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "/api/:id;/api/{id}",
                "/a|/b;/a, /b",
                "GET|PUT /a | /b;GET|PUT /a, GET|PUT /b",
                "/a，/b;/a, /b",
                "'\"/a, /b\" # both';/a, /b"
            })
    void pathsMeanWhatTheyWouldElsewhere(String written, String meant) {
        Function<String, Object> paths =
                text -> read(Sources.of(load(RATE + PATHS + text))).policies().get(0).paths().stream()
                        .map(path -> List.of(path.methods(), path.segments(), path.subtree()))
                        .toList();
        assertThat(paths.apply(written)).isEqualTo(paths.apply(meant));
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"operator # staff", "'operator'", "“operator”", "\"operator\"  # staff"})
    void aCommentOrQuotesAreNoPartOfAValue(String role) {
        Settings settings = read(RATE + "ratelimit.admin.role=" + role + "\nratelimit.policy.api.key=claim:“k”\n"
                + "ratelimit.policy.api.exempt=user:O'Brien, user:CN=batch\\\\,O=Acme, user:ann # boss");
        assertThat(settings.fixed().adminRole()).isEqualTo("operator");
        assertThat(settings.policies().get(0).definition().key()).hasToString("claim:k");
        assertThat(settings.policies().get(0).callers().exempt().users())
                .containsOnly("O'Brien", "CN=batch,O=Acme", "ann");
        assertThat(warnings).isEmpty();
    }

    @Test
    void proxiesAreReadAsOtherToolsReadThem() {
        assertThat(Network.parseAll("Loopback, 10.0.0.0/255.0.0.0, 192.0.2.0/255.255.255.128"))
                .isEqualTo(Network.parseAll("127.0.0.0/8, ::1, 10.0.0.0/8, 192.0.2.0/25"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Network.parseAll("10.0.0.0/255.0.255.0"))
                .withMessageContaining("no address or CIDR");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ratelimit.policy.api.rate=${a:${b}}\na=1/h",
                "ratelimit.policy.api.rate=${b:${${c}}}\na=1/h\nc=a",
                "mp.config.profile=prod\n%prod,staging.ratelimit.policy.api.rate=1/h\n" + RATE,
                "mp.config.profile=prod\n%prod.limit=1/h\nlimit=5/s\nratelimit.policy.api.rate=${limit}"
            })
    void expressionsAndProfilesAreReadAlikeWithAndWithoutMicroProfileConfig(String file) {
        assertThat(rate(read(file))).isEqualTo("1/h");
        assertThat(rate(read(Sources.withoutMicroProfile(application(file), Map.of()))))
                .isEqualTo("1/h");
    }

    @Test
    void aProfilesOwnFileAndVariablesAreReadWithoutMicroProfileConfig() {
        application("microprofile-config-prod.properties", "ratelimit.policy.api.rate=1/h");
        assertThat(rate(read(RATE + "mp.config.profile=prod"))).isEqualTo("1/h");
        ClassLoader application = application(RATE);
        assertThat(rate(read(Sources.withoutMicroProfile(application, Map.of()))))
                .isEqualTo("5/s");
        assertThat(rate(read(Sources.withoutMicroProfile(application, Map.of("MP_CONFIG_PROFILE", "prod")))))
                .isEqualTo("1/h");
        Map<String, String> variables = Map.of(
                "MP_CONFIG_PROFILE",
                "prod",
                "_PROD_RATELIMIT_POLICY_API_RATE",
                "2/h",
                "_TEST_RATELIMIT_POLICY_API_RATE",
                "3/h");
        assertThat(rate(read(Sources.withoutMicroProfile(application, variables))))
                .isEqualTo("2/h");
    }

    /** As one that asks a remote service for each name does. */
    public static final class Unlisted implements ConfigSource {
        @Override
        public Set<String> getPropertyNames() {
            return Set.of();
        }

        @Override
        public String getValue(String name) {
            return Map.of(
                            "ratelimit.policy.api.rate",
                            "1/h",
                            "ratelimit.policy.api.ban",
                            "1d",
                            "ratelimit.policy.annotated.rate",
                            "2/h")
                    .get(name);
        }

        @Override
        public int getOrdinal() {
            return 500;
        }

        @Override
        public String getName() {
            return "unlisted";
        }
    }

    @Test
    void aSourceThatListsNoNamesIsAskedForEachSetting() throws IOException {
        Files.writeString(
                Files.createDirectories(classes.resolve("META-INF/services")).resolve(ConfigSource.class.getName()),
                Unlisted.class.getName());
        Settings settings =
                read(Sources.of(application("ratelimit.policy.api.rate=1000/s")), AnnotatedPolicy.standIn("annotated"));
        assertThat(settings.policies())
                .map(policy -> Policy.of(policy.definition()) + " "
                        + policy.definition().ban() + " " + policy.origin())
                .containsExactly("annotated: 2/h PT0S unlisted", "api: 1/h PT24H unlisted");
    }
}
