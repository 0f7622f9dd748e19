package dev.weir.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.AppServer;
import dev.weir.testing.OutsideMaven;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves the shop and all its tests to Boot 4 as its team would, runs them, and deploys it as a WAR. */
@Tag("wide")
class Boot4IT {
    private static final Map<String, String> IN_SOURCES = Map.of(
            "boot.test.autoconfigure.web.servlet", "boot.webmvc.test.autoconfigure",
            "retry.annotation.Retryable", "resilience.annotation.Retryable",
            "retry.annotation.EnableRetry", "resilience.annotation.EnableResilientMethods",
            "import org.springframework.retry.annotation.Backoff;", "",
            "@EnableRetry", "@EnableResilientMethods",
            "maxAttempts = 5, backoff = @Backoff(delay = 1)", "maxRetries = 4, delay = 1");

    /** Boot 4 has no Undertow, and has its own retries. */
    private static String onBoot4(String pom) {
        return pom.replaceFirst("(?s)<parent>.*</parent>", """
                        <parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId>
                        <version>4.2.0</version><relativePath/></parent>
                        <groupId>example</groupId><version>%s</version><packaging>war</packaging>""".formatted(OutsideMaven.VERSION))
                .replaceFirst("<boot.version>.*</boot.version>", "<boot.version>4.2.0</boot.version>")
                .replace("starter-undertow", "starter-webmvc-test")
                .replace(
                        "<groupId>org.springframework.retry</groupId><artifactId>spring-retry",
                        "<groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-security-test")
                .replaceFirst("(?s)<execution>\\s*<id>undertow</id>.*?</execution>", "");
    }

    @Test
    void itsTestsPassAndItRunsAsAWarOnTomcat(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("pom.xml"), onBoot4(Files.readString(Path.of("pom.xml"))));
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.toString().endsWith("IT.java"))
                    .toList()) {
                String text = Files.readString(file);
                for (Map.Entry<String, String> change : IN_SOURCES.entrySet()) {
                    text = text.replace(change.getKey(), change.getValue());
                }
                Files.createDirectories(folder.resolve(file).getParent());
                Files.writeString(folder.resolve(file), text);
            }
        }

        OutsideMaven.run(folder, "package");

        assertThat(folder.resolve("target/surefire-reports/dev.weir.checks.AddressTest-jetty.txt"))
                .exists();
        try (AppServer tomcat =
                new AppServer("tomcat", folder.resolve("target/shop.war"), Map.of()).ready("/actuator/health")) {
            assertThat(tomcat.http.statuses("/products/search?text=pot", 3)).containsExactly(200, 200, 429);
            assertThat(tomcat.http.statuses("/products", 8))
                    .as("each request was counted once")
                    .containsOnlyOnce(429)
                    .endsWith(429);
        }
    }
}
