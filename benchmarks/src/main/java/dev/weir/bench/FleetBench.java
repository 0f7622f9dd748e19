package dev.weir.bench;

import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreOptions;
import dev.weir.redis.RedisStore;
import dev.weir.redis.internal.Connector;
import dev.weir.redis.internal.RedisCounters;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What a decision costs Redis as nodes and masters are added. Each node is a store of its own in this JVM. */
final class FleetBench {
    private static final int THREADS = 200;
    private static final List<String> KEYS = RedisBench.keys(10_000);

    private record OnCluster(Backend backend) implements Store {
        @Override
        public void close() {
            backend.close();
        }
    }

    private FleetBench() {}

    static void run() {
        List<AutoCloseable> opened = new ArrayList<>();
        try (RedisProcess redis = new RedisProcess().start();
                RedisFleet cluster = RedisFleet.cluster()) {
            Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
            List<RateLimiter> nodes = IntStream.range(0, 8)
                    .mapToObj(i -> node(
                            RedisStore.builder().timeout(Duration.ofSeconds(3)).connect(redis.url()), opened))
                    .toList();
            for (int count = 1; count <= nodes.size(); count *= 2) {
                rounds.put(count + " on one Redis", round(nodes.subList(0, count), List.of(redis)));
            }
            StoreOptions patient = StoreOptions.DEFAULTS.withTimeout(Duration.ofSeconds(3));
            Backend onCluster = RedisCounters.open(Connector.toYaml(cluster.yaml(), ""), patient);
            rounds.put("1 on three masters", round(List.of(node(new OnCluster(onCluster), opened)), cluster.servers()));
            Table table =
                    Table.interleaved(rounds).print("Nodes that share 200 threads, 10,000 keys", "1 on one Redis");
            System.out.println();
            // A microsecond for each of a million decisions a second is one whole core.
            rounds.keySet()
                    .forEach(name -> System.out.printf(
                            "As with %s, a million decisions a second keep %.0f masters wholly busy.%n",
                            name, Math.ceil(table.median(name, Table.Round::redisMicros))));
            opened.forEach(one -> Local.io(() -> {
                one.close();
                return true;
            }));
        }
    }

    private static RateLimiter node(Store store, List<AutoCloseable> opened) {
        RateLimiter limiter = Deployed.limiter(
                store, Policy.named("api").rate(RedisBench.NEVER_REACHED + "/h").build());
        Collections.addAll(opened, limiter, store);
        return limiter;
    }

    private static Supplier<Table.Round> round(List<RateLimiter> nodes, List<RedisProcess> servers) {
        IntPredicate anyNode = key -> RedisContenders.shared(
                        nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()))
                                .tryAcquire("api", KEYS.get(key)))
                .allowed();
        return () -> {
            servers.forEach(server -> server.call("FLUSHALL"));
            return ProcessorTime.of(servers, () -> Drive.measure(anyNode, KEYS.size(), THREADS, Long.MAX_VALUE));
        };
    }
}
