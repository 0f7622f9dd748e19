package dev.weir.bench;

import static java.util.stream.Collectors.joining;

import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The example, and the WARs that are made from it: without Weir, with a peer's filter, or with another application. */
final class PeerWars {
    private static final Pattern LIBRARIES_OF_BUCKET4J =
            Pattern.compile("(?:bucket4j|lettuce|netty|reactor|reactive|redis-authx|slf4j-api).*");

    private PeerWars() {}

    static Path example() {
        return Local.project().resolve("example-war/target/example.war");
    }

    static Path withoutWeir() {
        return Local.io(() -> with("", "", List.of()));
    }

    static Path withBucket4j() {
        return Local.io(() -> {
            try (Stream<Path> all = Files.list(Path.of("target/dependency"))) {
                Stream<Path> libraries = all.filter(jar -> LIBRARIES_OF_BUCKET4J
                        .matcher(jar.getFileName().toString())
                        .matches());
                return with(
                        "dev.weir.bench.Bucket4jFilter",
                        "",
                        Stream.concat(libraries, Stream.of(Path.of("target/weir-benchmarks-0.2.0.jar")))
                                .toList());
            }
        });
    }

    static Path withTomcatsFilter() {
        String parameters = Stream.of("bucketRequests=1000000000", "bucketDuration=60", "exposeHeaders=true")
                .map(pair -> "<init-param><param-name>" + pair.replace("=", "</param-name><param-value>")
                        + "</param-value></init-param>")
                .collect(joining());
        return Local.io(() -> with("org.apache.catalina.filters.RateLimitFilter", parameters, List.of()));
    }

    /** {@link Shop} with the example's libraries, and none of its classes or settings. */
    static Path shop() {
        return Local.io(() -> {
            Path copy = Files.copy(example(), Local.folder("war").resolve("shop.war"));
            try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(copy);
                    Stream<Path> own = Files.walk(zip.getPath("WEB-INF/classes"))) {
                for (Path file : own.filter(Files::isRegularFile).toList()) {
                    Files.delete(file);
                }
                Files.copy(Path.of("target/weir-benchmarks-0.2.0.jar"), zip.getPath("WEB-INF/lib/shop.jar"));
                Files.writeString(zip.getPath("WEB-INF/web.xml"), """
    <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
      <servlet><servlet-name>shop</servlet-name><servlet-class>%s</servlet-class></servlet>
      <servlet-mapping><servlet-name>shop</servlet-name>%s</servlet-mapping>
    </web-app>
    """.formatted(
                                "dev.weir.bench.Shop",
                                Stream.of("ready", "orders", "fast", "slow", "search", "stream")
                                        .map(route -> "<url-pattern>/" + route + "</url-pattern>")
                                        .collect(joining())));
            }
            return copy;
        });
    }

    private static Path with(String filter, String parameters, List<Path> libraries) throws IOException {
        Path copy = Files.copy(example(), Local.folder("war").resolve("peer.war"));
        try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(copy);
                Stream<Path> weirs = Files.list(zip.getPath("WEB-INF/lib"))) {
            for (Path library : weirs.toList()) {
                Files.delete(library);
            }
            for (String needsWeir : List.of("ReportsEnvelope", "Geocoder")) {
                Files.delete(zip.getPath("WEB-INF/classes/dev/weir/example", needsWeir + ".class"));
            }
            for (Path library : libraries) {
                Files.copy(
                        library,
                        zip.getPath("WEB-INF/lib", library.getFileName().toString()));
            }
            if (!filter.isEmpty()) {
                Files.writeString(
                        zip.getPath("WEB-INF/web.xml"),
                        "<web-app xmlns=\"https://jakarta.ee/xml/ns/jakartaee\" version=\"6.0\"><filter><filter-name>peer</filter-name><filter-class>"
                                + filter + "</filter-class>" + parameters
                                + "</filter><filter-mapping><filter-name>peer</filter-name>"
                                + "<url-pattern>/api/*</url-pattern></filter-mapping></web-app>");
            }
        }
        return copy;
    }
}
