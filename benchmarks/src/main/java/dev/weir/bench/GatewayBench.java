package dev.weir.bench;

import static java.util.stream.Collectors.joining;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Spring Cloud Gateway before an nginx, with a limit for each of 10,000 callers that none of them reaches. */
final class GatewayBench {
    private static final String PEER = "RequestRateLimiter";
    private static final String ROUTE = "--spring.cloud.gateway.server.webflux.routes[0].";
    private static final String JARS_OF_WEIR = "weir|redisson";
    private static final String JARS_OF_PEER = "spring-data|spring-boot-(starter-)?data|lettuce";
    private static final String CALLERS = """
            local requests, at = {}, 0
            function init() for i = 1, 10000 do requests[i] = wrk.format("GET", "/", {["X-Caller"] = "c" .. i}) end end
            function request() at = at % 10000 + 1 return requests[at] end
            """;

    private final Path folder = Local.folder("gateway");
    private final int upstream = Local.freePort();
    private final List<Process> processes = new ArrayList<>();
    private final Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
    private final RedisProcess redis;

    private GatewayBench(RedisProcess redis) {
        this.redis = redis;
    }

    static void run() {
        try (RedisProcess redis = new RedisProcess().start()) {
            GatewayBench bench = new GatewayBench(redis);
            try {
                bench.compare();
            } finally {
                bench.processes.forEach(Local::kill);
            }
        }
    }

    private void compare() {
        startUpstream();
        add("No limiter", JARS_OF_WEIR + "|" + JARS_OF_PEER);
        add(
                PEER,
                JARS_OF_WEIR,
                "--spring.data.redis.url=" + redis.url(),
                ROUTE + "filters[0].name=RequestRateLimiter",
                ROUTE + "filters[0].args.redis-rate-limiter.replenishRate=1000",
                ROUTE + "filters[0].args.redis-rate-limiter.burstCapacity=1000");
        add(
                "Weir on Redis",
                JARS_OF_PEER,
                "--ratelimit.redis.url=" + redis.url(),
                "--ratelimit.redis.timeout=3s",
                "--ratelimit.on-store-failure=deny",
                "--ratelimit.policy.api.paths=/*",
                "--ratelimit.policy.api.key=header:X-Caller",
                "--ratelimit.policy.api.rate=1000/s");
        Table.interleaved(rounds).print("Spring Cloud Gateway, flat out, 64 connections", PEER);
    }

    private void startUpstream() {
        Path settings = write("nginx.conf", """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                  access_log off; keepalive_requests 1000000;
                  server { listen %s:%d; return 200 ok; }
                }
                """.formatted(Local.HOST, upstream));
        processes.add(Local.start(
                new ProcessBuilder("nginx", "-e", "stderr", "-p", folder.toString(), "-c", settings.toString()),
                folder.resolve("nginx.log")));
    }

    private void add(String name, String jarsLeftOut, String... settings) {
        int port = Local.freePort();
        Stream<String> command = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms512m",
                "-Xmx512m",
                "-XX:+AlwaysPreTouch",
                "-Dio.lettuce.core.jfr=false",
                "-cp",
                classPathWithout(jarsLeftOut),
                "dev.weir.gateway.Gateway",
                "--server.address=" + Local.HOST,
                "--server.port=" + port,
                "--spring.cloud.compatibility-verifier.enabled=false",
                ROUTE + "id=all",
                ROUTE + "uri=http://" + Local.HOST + ":" + upstream,
                ROUTE + "predicates[0]=Path=/**");
        Path log = folder.resolve(port + ".log");
        Process gateway = Local.start(
                new ProcessBuilder(Stream.concat(command, Stream.of(settings)).toList()), log);
        processes.add(gateway);
        Http http = new Http("http://" + Local.HOST + ":" + port).with("X-Caller", "first");
        Local.await(
                "the gateway answers; see " + log,
                Duration.ofMinutes(1),
                () -> http.get("/").status() == 200);
        String script = write("callers.lua", CALLERS).toString();
        // With few connections the compiler gets its share of the processors.
        Wrk.load(http.base(), 4, Duration.ofSeconds(45), "-s", script);
        rounds.put(
                name,
                () -> ProcessorTime.during(
                        gateway.pid(), redis, () -> Wrk.load(http.base(), 64, Duration.ofSeconds(3), "-s", script)));
    }

    private static String classPathWithout(String jars) {
        return Local.io(() -> {
            try (Stream<Path> all = Files.list(Path.of("gateway/target/dependency"))) {
                return all.filter(jar -> !jar.getFileName().toString().matches("(" + jars + ").*"))
                        .map(Path::toString)
                        .collect(joining(File.pathSeparator, "gateway/target/classes" + File.pathSeparator, ""));
            }
        });
    }

    private Path write(String name, String text) {
        return Local.io(() -> Files.writeString(folder.resolve(name), text));
    }
}
