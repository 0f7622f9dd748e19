package dev.weir.spring;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.OutsideMaven;
import dev.weir.testing.SharedRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The shop, built by Maven in a folder outside the checkout, with the dependency that the README gives. */
final class OutsideApp {

    private final Path folder;

    /** A start of the application. */
    record Run(Process process, Http http, Path logFile) implements AutoCloseable {
        Run ready() {
            Local.await(
                    "the shop answers; see " + logFile,
                    ofMinutes(2),
                    () -> !process.isAlive() || log().contains("Started Shop"));
            assertThat(process.isAlive()).as(log()).isTrue();
            return this;
        }

        String log() {
            return Local.io(() -> Files.readString(logFile));
        }

        @Override
        public void close() {
            Local.kill(process);
        }
    }

    OutsideApp(String bootVersion, Path folder) throws IOException {
        this(bootVersion, folder, UnaryOperator.identity(), "app/Shop.java", "app/Logins.java");
    }

    /** An application whose only dependencies are Weir and one starter of Boot's, such as {@code webflux}. */
    static OutsideApp bare(String bootVersion, String starter, Path folder) throws IOException {
        return new OutsideApp(
                bootVersion,
                folder,
                pom -> pom.replaceAll(".*<dependency>(?!.*starter-web<).*\\n", "")
                        .replace("starter-web<", "starter-" + starter + "<"),
                "bare/Shop.java");
    }

    private OutsideApp(String bootVersion, Path folder, UnaryOperator<String> changePom, String... sources)
            throws IOException {
        this.folder = folder;
        String readme = Files.readString(Local.project().resolve("README.md"));
        String dependency = readme.replaceFirst("(?s).*(<dependency>.*?spring-boot-starter.*?</dependency>).*", "$1");
        Files.writeString(
                folder.resolve("pom.xml"),
                changePom
                        .apply(Files.readString(Path.of("src/test/resources/app/pom.xml")))
                        .replace("BOOT", bootVersion)
                        .replace("<!-- WEIR -->", dependency));
        for (String source : sources) {
            OutsideMaven.copy(
                    Path.of("src/test/java/dev/weir/spring/" + source), folder.resolve("src/main/java/" + source));
        }
        OutsideMaven.copy(
                Path.of("src/test/resources/app/application-full.yml"),
                folder.resolve("src/main/resources/application-full.yml"));
        Files.writeString(
                folder.resolve("src/main/resources/application.properties"),
                readme.replaceFirst("(?s).*?```properties\n(.*?)```.*", "$1"));

        OutsideMaven.run(folder, "compiler:compile", "resources:resources", "jar:jar", "spring-boot:repackage");
    }

    List<String> libraries() throws IOException {
        try (java.util.zip.ZipFile jar =
                new java.util.zip.ZipFile(folder.resolve("target/shop-1.jar").toFile())) {
            return jar.stream()
                    .map(entry -> entry.getName().replace("BOOT-INF/lib/", ""))
                    .filter(name -> name.endsWith(".jar"))
                    .toList();
        }
    }

    Run start(Map<String, String> environment, String... arguments) {
        int port = Local.freePort();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                folder.resolve("target/shop-1.jar").toString(),
                "--server.address=" + Local.HOST,
                "--server.port=" + port,
                "--spring.data.redis.url=" + SharedRedis.URL));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        Path log = Local.folder("boot").resolve("log");
        return new Run(Local.start(builder, log), new Http("http://" + Local.HOST + ":" + port), log);
    }
}
