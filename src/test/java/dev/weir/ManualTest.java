package dev.weir;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weir.caller.Caller;
import dev.weir.caller.KeyResolver;
import dev.weir.config.Policies;
import dev.weir.config.internal.SettingName;
import dev.weir.redis.internal.Connector;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import dev.weir.testing.OutsideMaven;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README and the manual say only what the product does. */
class ManualTest {
    private static final Path ROOT = Local.project();
    private static final String IMPORTS = Stream.of(
                    "dev.weir",
                    "dev.weir.cdi",
                    "dev.weir.config",
                    "dev.weir.memory",
                    "java.net.http",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "java.util.concurrent.atomic",
                    "dev.weir.caller",
                    "jakarta.ejb",
                    "jakarta.inject",
                    "jakarta.websocket",
                    "jakarta.websocket.server",
                    "jakarta.enterprise.inject.spi",
                    "jakarta.enterprise.context")
            .map(name -> "import " + name + ".*;")
            .collect(joining("", "import java.security.Principal;", ""));

    private static List<Path> pages() {
        return Local.io(() -> {
            try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
                return Stream.concat(
                                Stream.of(
                                        ROOT.resolve("README.md"),
                                        ROOT.resolve("CONTRIBUTING.md"),
                                        ROOT.resolve("CHANGELOG.md")),
                                docs.filter(page -> page.toString().endsWith(".md")))
                        .toList();
            }
        });
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static String read(Path page) {
        return Local.io(() -> Files.readString(page));
    }

    private static List<String> blocks(String language) {
        List<String> blocks = pages().stream()
                .flatMap(page -> matches("(?s)```" + language + "\n(.*?)```", read(page)).stream())
                .toList();
        assertThat(blocks).isNotEmpty();
        return blocks;
    }

    @Test
    void theTablesHaveEverySettingAndNoOther() {
        List<String> sections = List.of(read(ROOT.resolve("docs/settings.md")).split("\n## ", -1));
        String row = "(?m)^\\| `([^`]+)` \\|";
        assertThat(matches(row, sections.get(1)))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(SettingName.GLOBAL.stream(), Stream.of("key.<name>"))
                        .toList());
        assertThat(matches(row, sections.get(2)))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                SettingName.OF_POLICY.stream(),
                                SettingName.BY_PLAN.stream().map(setting -> setting + ".<plan>"))
                        .toList());
    }

    private static KeyResolver resolver(String name) {
        return new KeyResolver() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Optional<String> resolve(Caller caller) {
                return Optional.empty();
            }
        };
    }

    @Test
    void everyBlockOfSettingsIsValid() {
        blocks("properties")
                .forEach(block -> assertThatCode(
                                () -> Policies.from(Fixtures.load(block), resolver("customer"), resolver("contract")))
                        .as(block)
                        .doesNotThrowAnyException());
        blocks("yaml")
                .forEach(block -> assertThatCode(() -> Connector.toYaml(block, ""))
                        .as(block)
                        .doesNotThrowAnyException());
    }

    @Test
    void theRecipesAreThoseThatTheServerTestsRun() {
        List<String> recipes = matches("(?s)```properties\n(.*?)```", read(ROOT.resolve("docs/recipes.md")));
        assertThat(read(ROOT.resolve("example-war/src/main/resources/META-INF/microprofile-config.properties")))
                .contains(recipes.subList(0, recipes.size() - 2));
    }

    @Test
    void eachLoginHasTheRecipeThatTheServerTestsRun() {
        assertThat(matches("(?s)```properties\n(ratelimit.policy.account.*?)```", read(ROOT.resolve("docs/logins.md"))))
                .hasSize(4)
                .allSatisfy(block -> assertThat(block)
                        .isEqualTo(Login.recipe(
                                "account",
                                matches("paths=(.*)", block).get(0),
                                matches("key=(.*)", block).get(0))));
    }

    @Test
    void theDependencyIsThisVersion() {
        assertThat(matches("(?s)<groupId>dev.weir<.*?<version>(.*?)</version>", String.join("", blocks("xml"))))
                .hasSize(6)
                .containsOnly(OutsideMaven.VERSION);
    }

    @Test
    void everyJavaSnippetCompilesAndItsAssertionsHold(@TempDir Path folder) throws Exception {
        List<String> ofSpring = matches("(?s)```java\n(.*?)```", read(ROOT.resolve("docs/spring-boot.md")));
        // Those need Spring, so they are the example's own code, which its module compiles and runs.
        Path shop = ROOT.resolve("addons/spring-boot/example/src");
        assertThat(read(shop.resolve("test/java/dev/weir/shop/TenantLimitTest.java"))
                        + read(shop.resolve("main/java/dev/weir/shop/Products.java")))
                .contains(ofSpring);
        for (String block :
                blocks("java").stream().filter(one -> !ofSpring.contains(one)).toList()) {
            Path source = Files.createTempDirectory(folder, "snippet").resolve("Snippet.java");
            boolean isClass = block.startsWith("@");
            Files.writeString(
                    source,
                    IMPORTS + (isClass ? block : "")
                            + "public class Snippet { public static void run() throws Exception {\n"
                            + (isClass ? "" : block) + "} }");
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(
                                    null,
                                    null,
                                    null,
                                    "-proc:none",
                                    "-cp",
                                    System.getProperty("java.class.path"),
                                    source.toString()))
                    .as(block)
                    .isZero();
            try (URLClassLoader loader =
                    new URLClassLoader(new URL[] {source.getParent().toUri().toURL()})) {
                loader.setDefaultAssertionStatus(true);
                loader.loadClass("Snippet").getMethod("run").invoke(null);
            }
        }
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() {
        for (Path page : pages()) {
            for (String link : matches("\\]\\(([^)]+)", read(page))) {
                String[] parts = link.split("#", -1);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                assertThat(target).exists();
                if (parts.length > 1) {
                    assertThat(matches("(?m)^#+ (.*)", read(target)))
                            .as("%s in %s", link, page)
                            .map(heading -> heading.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-'))
                            .contains(parts[1]);
                }
            }
        }
    }

    @Test
    void everyMessageThatTroubleshootingQuotesIsOneOfWeirs() throws IOException {
        try (Stream<Path> library = Files.walk(ROOT.resolve("src/main/java"));
                Stream<Path> starter = Files.walk(ROOT.resolve("addons/spring-boot/src/main/java"))) {
            String source = Stream.concat(library, starter)
                    .filter(Files::isRegularFile)
                    .map(file -> read(file).replaceAll("\"\\s*\\+ \"", ""))
                    .collect(joining());
            assertThat(matches("(?m)^\\| `([^`]+)` \\|", read(ROOT.resolve("docs/troubleshooting.md"))))
                    .isNotEmpty()
                    .filteredOn(message -> !source.contains(message))
                    .isEmpty();
        }
    }
}
