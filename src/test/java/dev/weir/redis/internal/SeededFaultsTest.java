package dev.weir.redis.internal;

import static dev.weir.Fixtures.storeOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimiter;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three nodes share a Cluster while their JVMs are paused, their link is slowed and redis-cli reshards. The properties
 * {@code faults.seconds} and {@code faults.seed} set each run's length and its seed; bin/test-faults makes a long one.
 */
class SeededFaultsTest extends FaultFixture {
    private static final int NODES = 3;
    private static final int LIMIT = 10;
    private static final Duration PERIOD = ofSeconds(2);
    private static final int TOTAL = 30;
    private static final int MOVED_SLOTS = 60;
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final Duration LENGTH = ofSeconds(Long.getLong("faults.seconds", 15));

    /**
     * A node. Its arguments are the Redisson file's text, where to write its history, a seed, and policy:caller pairs.
     */
    static final class Node {
        private static volatile boolean running = true;

        public static void main(String[] arguments) throws IOException {
            // Half of the longest pause. The refusal cache would spare Redis most of these calls.
            StoreOptions options =
                    StoreOptions.DEFAULTS.withTimeout(ofMillis(600)).withRefusalCache(Duration.ZERO);
            RateLimiter limiter = Fixtures.limiter(
                    storeOf(RedisCounters.open(Connector.toYaml(arguments[0], "redisson.yaml"), options)),
                    "p.rate=" + LIMIT + "/" + PERIOD,
                    "p.key=user",
                    "total.rate=" + TOTAL + "/d",
                    "total.key=user");
            List<String> pairs = List.of(arguments).subList(3, arguments.length);
            try (PrintWriter history = new PrintWriter(arguments[1], UTF_8)) {
                Local.race(9, ofHours(1), thread -> {
                    if (thread == 0) {
                        System.out.println("busy");
                        Local.io(System.in::read);
                        running = false;
                    }
                    for (Random random = new Random(Long.parseLong(arguments[2]) * 100 + thread);
                            running;
                            Local.sleep(ofMillis(random.nextInt(20)))) {
                        history.println(call(
                                        limiter,
                                        pairs.get(random.nextInt(pairs.size())).split(":", -1))
                                .line());
                    }
                    return true;
                });
            }
            System.exit(0);
        }

        private static History.Call call(RateLimiter limiter, String[] pair) {
            long start = System.nanoTime();
            Decision decision = limiter.tryAcquire(pair[0], pair[1]);
            return new History.Call(
                    pair[0], pair[1], start, System.nanoTime(), decision.allowed(), decision.degraded());
        }

        private Node() {}
    }

    private final RedisFleet fleet =
            keep(RedisFleet.cluster(3, "cluster-require-full-coverage no", "appendonly yes", "appendfsync no"));
    private final List<FaultyProxy> links = fleet.servers().stream()
            .map(server -> keep(new FaultyProxy(server.port)))
            .toList();
    private final List<Process> nodes = new ArrayList<>();
    private final Path folder = Local.folder("faults");
    private volatile long endNanos;

    /** For each policy, callers in the slots that move, in the second master's other slots, and in the third's. */
    private List<String> pairs(IntPredicate slots, int count) {
        return Stream.of("p", "total")
                .flatMap(policy ->
                        fleet.callersInSlots(policy, slots, count).stream().map(caller -> policy + ":" + caller))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noSpanExceedsItsLimitOrWithAMasterKilledTheManualsBound(boolean kills) throws Exception {
        List<String> safe = Stream.concat(
                        pairs(slot -> slot < MOVED_SLOTS, 4).stream(),
                        pairs(slot -> slot > 6000 && slot < 10_000, 1).stream())
                .toList();
        List<String> onVictim = pairs(slot -> slot > 11_000, 2);
        startNodes(Stream.concat(safe.stream(), onVictim.stream()).toList());
        endNanos = System.nanoTime() + LENGTH.toNanos();
        List<Consumer<Random>> faults = List.of(this::pauseANode, this::slowALink, random -> {
            reshard(0, 1);
            reshard(1, 0);
            if (kills) {
                killAndRestartTheThirdMaster(random);
            }
        });
        List<Integer> rounds = Local.race(faults.size(), LENGTH.plusMinutes(2), fault -> {
            int round = 0;
            for (Random random = new Random(SEED * 10 + fault); System.nanoTime() < endNanos; round++) {
                faults.get(fault).accept(random);
            }
            return round;
        });
        History history = stopNodes();
        int worst = 0;
        for (String pair : Stream.concat(safe.stream(), onVictim.stream()).toList()) {
            String[] names = pair.split(":", -1);
            History own = history.of(names[0], names[1]);
            boolean total = names[0].equals("total");
            int limit = total ? TOTAL : LIMIT;
            int most = own.mostGrantsWithin(total ? ofDays(1) : PERIOD);
            worst = Math.max(worst, 100 * most / limit);
            String story = pair + " with seed " + SEED + "; see " + folder;
            if (kills && onVictim.contains(pair)) {
                assertThat(own.count(History.Call::degraded)).as(story).isPositive();
                assertThat(most).as(story).isBetween(limit, (1 + NODES) * limit);
            } else {
                assertThat(own.count(History.Call::degraded)).as(story).isZero();
                assertThat(most).as(story).isEqualTo(limit);
            }
        }
        System.out.println("kills " + kills + ": " + history.calls().size() + " calls, "
                + history.count(History.Call::degraded) + " degraded; rounds of pauses, delays and reshardings "
                + rounds + "; the fullest span held " + worst + "% of its limit");
    }

    private void startNodes(List<String> pairs) {
        String mapped = IntStream.range(0, links.size())
                .mapToObj(i -> "\"" + Local.HOST + ":" + fleet.servers().get(i).port + "\": \"" + Local.HOST + ":"
                        + links.get(i).port() + "\"")
                .collect(joining(", ", "{", "}"));
        String yaml = fleet.yaml() + "  natMapper: !<org.redisson.config.HostPortNatMapper>\n    hostsPortMap: "
                + mapped + "\n";
        for (int i = 0; i < NODES; i++) {
            Stream<String> first =
                    Stream.of(yaml, folder.resolve("history" + i).toString(), Long.toString(SEED * 10 + i));
            String[] command = ChildJvm.command(
                    "128m", Node.class, Stream.concat(first, pairs.stream()).toArray(String[]::new));
            Path log = folder.resolve("log" + i);
            Process node = Local.start(new ProcessBuilder(command), log);
            nodes.add(node);
            keep(() -> Local.kill(node));
            Local.await(
                    "a node is busy; see " + log,
                    ofSeconds(60),
                    () -> Files.readString(log).contains("busy"));
        }
    }

    private History stopNodes() throws Exception {
        List<History.Call> calls = new ArrayList<>();
        for (int i = 0; i < NODES; i++) {
            nodes.get(i).getOutputStream().close();
            assertThat(nodes.get(i).waitFor(60, TimeUnit.SECONDS)
                            && nodes.get(i).exitValue() == 0)
                    .as("a node ends well; see " + folder)
                    .isTrue();
            Files.readAllLines(folder.resolve("history" + i)).forEach(line -> calls.add(History.Call.parse(line)));
        }
        return new History(calls);
    }

    private void pauseANode(Random random) {
        Process node = nodes.get(random.nextInt(NODES));
        Local.signal(node, "STOP");
        Local.sleep(ofMillis(random.nextInt(300, 1200)));
        Local.signal(node, "CONT");
        Local.sleep(ofMillis(random.nextInt(800)));
    }

    private void slowALink(Random random) {
        links.get(random.nextInt(links.size())).setRoundTrip(ofMillis(random.nextBoolean() ? 0 : random.nextInt(101)));
        Local.sleep(ofMillis(random.nextInt(200, 1000)));
    }

    /** redis-cli takes a master's lowest slots, so the same ones go there and back. */
    private void reshard(int from, int to) {
        String first = Local.HOST + ":" + fleet.servers().get(0).port;
        Local.await(
                "the masters agree",
                ofSeconds(30),
                () -> Local.run("redis-cli", "--cluster", "check", first).contains("All nodes agree"));
        Local.run(
                "redis-cli",
                "--cluster",
                "reshard",
                first,
                "--cluster-yes",
                "--cluster-slots",
                "" + MOVED_SLOTS,
                "--cluster-from",
                fleet.servers().get(from).call("CLUSTER", "MYID"),
                "--cluster-to",
                fleet.servers().get(to).call("CLUSTER", "MYID"));
        Local.sleep(ofMillis(1200));
    }

    /** It comes back with its data, so that all the excess is the outage's own. */
    private void killAndRestartTheThirdMaster(Random random) {
        RedisProcess victim = fleet.servers().get(2);
        victim.kill();
        Local.sleep(ofMillis(random.nextInt(1000, 8000)));
        victim.start();
        Local.await(
                "it serves again",
                ofSeconds(30),
                () -> victim.call("CLUSTER", "INFO").contains("cluster_state:ok"));
    }
}
