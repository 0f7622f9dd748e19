package dev.weir.testing;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Several Redis processes that act as one, with the Redisson file that reaches them. */
public record RedisFleet(List<RedisProcess> servers, List<RedisProcess> sentinels, String yaml)
        implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(40);

    /** Three masters. */
    public static RedisFleet cluster() {
        return cluster(3);
    }

    /** Masters with equal shares of the slots, and these further lines in their configuration. */
    public static RedisFleet cluster(int size, String... configuration) {
        String[] lines = Stream.concat(
                        Stream.of("cluster-enabled yes", "cluster-node-timeout 5000"), Stream.of(configuration))
                .toArray(String[]::new);
        List<RedisProcess> masters = Stream.generate(() -> new RedisProcess(lines).start())
                .limit(size)
                .toList();
        for (int i = 0; i < size; i++) {
            Stream<Object> slots =
                    IntStream.range(i * 16384 / size, (i + 1) * 16384 / size).mapToObj(Integer::toString);
            masters.get(i)
                    .call(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray());
            masters.get(i).call("CLUSTER", "MEET", Local.HOST, masters.get((i + 1) % size).port);
        }
        Local.await(
                "the Cluster is whole",
                PATIENCE,
                () -> masters.stream()
                        .map(master -> master.call("CLUSTER", "INFO"))
                        .allMatch(
                                info -> info.contains("cluster_state:ok") && info.contains("cluster_slots_ok:16384")));
        return new RedisFleet(
                masters, List.of(), "clusterServersConfig:\n  nodeAddresses: " + addresses(masters) + "\n");
    }

    /** A master, its replica and three sentinels. */
    public static RedisFleet sentinel() {
        RedisProcess master = new RedisProcess().start();
        RedisProcess replica = new RedisProcess("replicaof " + Local.HOST + " " + master.port).start();
        Local.await(
                "the replica is in step",
                PATIENCE,
                () -> replica.call("INFO", "replication").contains("master_link_status:up"));
        List<RedisProcess> sentinels = Stream.generate(() -> new RedisProcess(
                                "sentinel monitor main " + Local.HOST + " " + master.port + " 2",
                                "sentinel down-after-milliseconds main 1500",
                                "sentinel failover-timeout main 3000")
                        .start())
                .limit(3)
                .toList();
        Local.await(
                "the sentinels know each other and the replica",
                PATIENCE,
                () -> sentinels.stream()
                        .map(sentinel -> sentinel.call("SENTINEL", "MASTER", "main"))
                        .allMatch(info -> info.contains("num-other-sentinels\n2") && info.contains("num-slaves\n1")));
        return new RedisFleet(
                List.of(master, replica),
                sentinels,
                "sentinelServersConfig:\n  masterName: main\n  sentinelAddresses: " + addresses(sentinels) + "\n");
    }

    /** One server reached over TLS, with a certificate made for it. */
    public static RedisFleet tls() {
        Path folder = Local.folder("tls");
        String key = folder.resolve("key.pem").toString();
        String certificate = folder.resolve("certificate.pem").toString();
        Path trust = folder.resolve("trust.p12");
        Local.run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=localhost",
                "-addext",
                "subjectAltName=IP:" + Local.HOST,
                "-keyout",
                key,
                "-out",
                certificate);
        Local.run(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-importcert",
                "-noprompt",
                "-file",
                certificate,
                "-keystore",
                trust.toString(),
                "-storepass",
                "changeit");
        int port = Local.freePort();
        RedisProcess server = new RedisProcess(
                        "tls-port " + port,
                        "tls-auth-clients no",
                        "tls-cert-file \"" + certificate + "\"",
                        "tls-key-file \"" + key + "\"")
                .start();
        return new RedisFleet(
                List.of(server),
                List.of(),
                "sslTruststore: \"" + trust.toUri() + "\"\nsslTruststorePassword: changeit\n"
                        + "singleServerConfig:\n  address: \"rediss://" + Local.HOST + ":" + port + "\"\n");
    }

    /** Callers of a policy with {@code key=user}, in the default namespace, whose Cluster slots pass a test. */
    public List<String> callersInSlots(String policy, IntPredicate wanted, int count) {
        try (RedisCli cli = new RedisCli(servers.get(0).port)) {
            return Stream.iterate(0, i -> i + 1)
                    .map(i -> "u" + i)
                    .filter(caller ->
                            wanted.test(Integer.parseInt(cli.call("CLUSTER", "KEYSLOT", policy + ":user=" + caller))))
                    .limit(count)
                    .toList();
        }
    }

    private static String addresses(List<RedisProcess> processes) {
        return processes.stream().map(process -> "\"" + process.url() + "\"").collect(joining(", ", "[", "]"));
    }

    @Override
    public void close() {
        sentinels.forEach(RedisProcess::close);
        servers.forEach(RedisProcess::close);
    }
}
