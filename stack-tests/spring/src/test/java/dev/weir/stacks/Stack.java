package dev.weir.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.stacks.app.Probe;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.io.File;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A web stack, and a node of it that all tests share. The three count in one Redis. */
@SuppressWarnings("ImmutableEnumChecker") // Each holds its node.
enum Stack {
    TOMCAT,
    WEBFLUX,
    QUARKUS;

    static final RedisProcess REDIS = new RedisProcess().start();

    private Node shared;

    /** A running application. */
    record Node(Http http, int port, Process process, Path logFile) implements AutoCloseable {
        String log() {
            return Local.io(() -> new String(Files.readAllBytes(logFile), UTF_8));
        }

        Node awaitStart() {
            Local.await(
                    "it answers; see " + logFile,
                    Duration.ofMinutes(3),
                    () -> !process.isAlive() || http.get("/plain/open").status() == 200);
            assertThat(process.isAlive()).as(log()).isTrue();
            return this;
        }

        @Override
        public void close() {
            Local.kill(process);
        }
    }

    Node node() {
        startAll();
        return shared.awaitStart();
    }

    private static synchronized void startAll() {
        for (Stack stack : values()) {
            if (stack.shared == null) {
                stack.shared = stack.start("ratelimit.redis.url=" + REDIS.url());
            }
        }
    }

    Http http() {
        return node().http;
    }

    /** A client that no limit has met. */
    Http newCaller() {
        return http().with("X-Caller", UUID.randomUUID().toString());
    }

    Node start(String... settings) {
        int port = Local.freePort();
        Path limits = Path.of("src/test/resources/limits.properties").toAbsolutePath();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dpartner.port=" + Partner.PORT));
        Stream.of(settings).map("-D"::concat).forEach(command::add);
        command.addAll(
                this == QUARKUS
                        ? List.of(
                                "-Dquarkus.http.port=" + port,
                                "-Dquarkus.config.locations=" + limits,
                                "-Dquarkus.vertx.max-event-loop-execute-time=1s",
                                "-Dquarkus.vertx.warning-exception-time=1s",
                                "-jar",
                                "../quarkus/target/quarkus-app/quarkus-run.jar")
                        : springArguments(port, limits));
        Path log = Local.folder(name()).resolve("log");
        return new Node(
                new Http("http://" + Local.HOST + ":" + port),
                port,
                Local.start(new ProcessBuilder(command), log),
                log);
    }

    /** Each stack gets only its own JARs, so WebFlux runs with no Servlet API. */
    private List<String> springArguments(int port, Path limits) {
        String others = this == TOMCAT
                ? "spring-cloud|spring-boot-webflux|spring-boot-reactor-netty"
                : "tomcat-embed-(core|websocket)|boot-tomcat|webmvc|servlet";
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> !Pattern.compile(others)
                        .matcher(Path.of(jar).getFileName().toString())
                        .find())
                .collect(joining(File.pathSeparator));
        return List.of(
                "-XX:+AllowRedefinitionToAddDeleteMethods",
                "-Dblockhound=" + (this == WEBFLUX),
                "-cp",
                classPath,
                Probe.class.getName(),
                "--server.address=" + Local.HOST,
                "--server.port=" + port,
                "--spring.config.additional-location=file:" + limits,
                "--server.forward-headers-strategy=framework",
                "--spring.http.codecs.max-in-memory-size=10MB",
                "--spring.cloud.compatibility-verifier.enabled=false",
                "--spring.cloud.gateway.server.webflux.routes[0].id=partner",
                "--spring.cloud.gateway.server.webflux.routes[0].uri=http://" + Local.HOST + ":" + Partner.PORT,
                "--spring.cloud.gateway.server.webflux.routes[0].predicates[0]=Path=/routed/**",
                "--spring.cloud.gateway.server.webflux.routes[0].filters[0]=RemoveRequestHeader=X-Caller",
                "--ratelimit.policy.routed.paths=/routed/*",
                "--ratelimit.policy.routed.key=header:X-Caller",
                "--ratelimit.policy.routed.rate=20/min",
                "--ratelimit.policy.routed.max-concurrent=1");
    }

    /** How much of a policy's first rate a caller has used, by the usage route. */
    static long used(Http caller, String policy) {
        Matcher used = Pattern.compile("\"name\":\"" + policy + "\".*?\"used\":(\\d+)")
                .matcher(caller.get("/usage").body());
        assertThat(used.find()).isTrue();
        return Long.parseLong(used.group(1));
    }

    Http operator() {
        return http().signedIn("admin-1", "right").with("X-Weir-Admin", "1");
    }

    /** The value of a series in the node's metrics. */
    long metric(String series) {
        return operator()
                .get("/ratelimit/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToLong(line -> Long.parseLong(line.substring(series.length() + 1)))
                .findFirst()
                .orElseThrow();
    }

    /** Sends a GET on a connection of its own, which the test can drop at a moment of its choice. */
    Socket open(String path, String... headers) {
        int port = shared.port;
        return Local.io(() -> {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(60_000);
            socket.setSoLinger(true, 0);
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\nHost: probe\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                            .getBytes(UTF_8));
            return socket;
        });
    }
}
