package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.testing.AppServer;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The example on Tomcat. Its search passes two policies with three rates, raised so that none refuses. */
final class HttpBench {
    static final Map<String, String> NEVER_REFUSING = Map.of(
            "RATELIMIT_POLICY_EVERYONE_RATE", "1000000/s",
            "RATELIMIT_POLICY_SEARCH_RATE", "1000000/s burst 1000000, 1000000000/month");
    static final String PATH = "/api/search";
    private static final String BASELINE = "No limiter";
    private static final int CONNECTIONS = 64;
    private static final Duration WARM_UP = Duration.ofSeconds(45);
    private static final Duration ROUND = Duration.ofSeconds(3);
    private static final byte[] REQUEST = ("GET " + PATH + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8);

    private HttpBench() {}

    static void run() {
        Map<String, AppServer> servers = new LinkedHashMap<>();
        try (RedisProcess redis = new RedisProcess().start()) {
            Map<String, String> onRedis = new HashMap<>(NEVER_REFUSING);
            onRedis.putAll(Map.of(
                    "RATELIMIT_REDIS_URL",
                    redis.url(),
                    "RATELIMIT_REDIS_TIMEOUT",
                    "3s",
                    "RATELIMIT_ON_STORE_FAILURE",
                    "deny"));
            servers.put(BASELINE, start(PeerWars.withoutWeir(), Map.of()));
            servers.put("Weir in memory", start(PeerWars.example(), NEVER_REFUSING));
            servers.put("Bucket4j in memory", start(PeerWars.withBucket4j(), Map.of()));
            servers.put("Tomcat's filter", start(PeerWars.withTomcatsFilter(), Map.of()));
            servers.put("Weir on Redis", start(PeerWars.example(), onRedis));
            servers.put("Bucket4j on Redis", start(PeerWars.withBucket4j(), Map.of("BUCKET4J_REDIS_URL", redis.url())));
            // With few connections the compiler gets its share of the processors.
            servers.values().forEach(server -> wrk(server, 2, WARM_UP));

            Table flatOut = compare(servers, redis, server -> wrk(server, CONNECTIONS, ROUND))
                    .print("The example on Tomcat, flat out, 64 connections", BASELINE);
            int half = (int) flatOut.median(BASELINE, Table.Round::perSecond) / 2;
            compare(servers, redis, server -> atRate(server, half))
                    .print("The same at half of what Tomcat alone can do", BASELINE);
        } finally {
            servers.values().forEach(AppServer::close);
        }
    }

    private static AppServer start(Path war, Map<String, String> settings) {
        return start(war, settings, PATH);
    }

    /** A heap that grows during the rounds would make them measure the kernel handing out pages. */
    static AppServer start(Path war, Map<String, String> settings, String readyPath) {
        Map<String, String> environment = new HashMap<>(settings);
        environment.put("CATALINA_OPTS", "-Xms512m -Xmx512m -XX:+AlwaysPreTouch");
        return new AppServer("tomcat", war, environment).ready(readyPath);
    }

    private static Table compare(
            Map<String, AppServer> servers, RedisProcess redis, Function<AppServer, Table.Round> load) {
        Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
        servers.forEach((name, server) ->
                rounds.put(name, () -> ProcessorTime.during(server.pid(), redis, () -> load.apply(server))));
        return Table.interleaved(rounds);
    }

    private static Table.Round wrk(AppServer server, int connections, Duration length) {
        return Wrk.load(server.http.base() + PATH, connections, length);
    }

    /** {@code wrk} knows no fixed rate. */
    private static Table.Round atRate(AppServer server, int perSecond) {
        Socket[] sockets = new Socket[CONNECTIONS];
        Table.Round round = Drive.paced(thread -> Local.io(() -> get(server, sockets, thread)), CONNECTIONS, perSecond);
        Stream.of(sockets)
                .filter(Objects::nonNull)
                .forEach(socket -> Local.io(() -> {
                    socket.close();
                    return true;
                }));
        return round;
    }

    /** The answer is small, and ends with a full stop. Tomcat closes a connection after a hundred requests. */
    private static boolean get(AppServer server, Socket[] sockets, int index) throws IOException {
        if (sockets[index] == null || sockets[index].isClosed()) {
            sockets[index] = new Socket(InetAddress.getLoopbackAddress(), server.port);
            sockets[index].setSoTimeout(10_000);
        }
        sockets[index].getOutputStream().write(REQUEST);
        byte[] buffer = new byte[1024];
        String answer = "";
        while (!answer.endsWith("found.")) {
            answer += new String(buffer, 0, sockets[index].getInputStream().read(buffer), UTF_8);
        }
        if (answer.contains("Connection: close")) {
            sockets[index].close();
        }
        return answer.startsWith("HTTP/1.1 200");
    }
}
