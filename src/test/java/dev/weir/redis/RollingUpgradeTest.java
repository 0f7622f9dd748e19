package dev.weir.redis;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.RateLimiter;
import dev.weir.config.Policies;
import dev.weir.testing.Local;
import dev.weir.testing.SharedRedis;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A node of the released JAR and a node of this tree share one Redis. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RollingUpgradeTest {
    private static final String SETTINGS = """
            ratelimit.policy.sliding.rate=100/week
            ratelimit.policy.large.rate=500/week
            ratelimit.policy.fixed.rate=100/week
            ratelimit.policy.fixed.algorithm=fixed-window
            ratelimit.policy.bucket.rate=1/week burst 100
            ratelimit.policy.calendar.rate=100/month
            ratelimit.policy.redisson.rate=100/week
            ratelimit.policy.redisson.algorithm=redisson
            ratelimit.policy.login.rate=2/h
            ratelimit.policy.login.ban=2h
            ratelimit.policy.login.refund-on=2xx
            """;

    /** Uses the released API alone, and is loaded once beside each JAR. A command is a verb, a policy and a caller. */
    public static final class Node implements UnaryOperator<String>, AutoCloseable {
        private final RateLimiter limiter;
        private volatile Decision lastGrant;

        public Node(String url, String namespace, String settings) throws IOException {
            Properties properties = new Properties();
            properties.load(new StringReader(settings));
            limiter = RateLimiter.builder(RedisStore.builder()
                            .namespace(namespace)
                            .timeout(ofSeconds(10))
                            .refusalCache(Duration.ZERO)
                            .connect(url))
                    .policies(Policies.from(properties))
                    .build();
        }

        @Override
        public String apply(String command) {
            String[] words = command.split(" ", -1);
            switch (words[0]) {
                case "take" -> {
                    Decision decision = limiter.tryAcquire(words[1], words[2]);
                    lastGrant = decision.allowed() ? decision : lastGrant;
                    return decision.degraded()
                            ? "degraded"
                            : decision.allowed() ? "allowed" : decision.banned() ? "banned" : "refused";
                }
                case "wait" -> {
                    return limiter.peek(words[1], words[2])
                            .retryAfter()
                            .orElseThrow()
                            .toString();
                }
                case "settle" -> limiter.settle(lastGrant, Integer.parseInt(words[1]));
                case "refund" -> limiter.refund(lastGrant);
                case "reset" -> limiter.reset(words[1], words[2]);
                default -> {
                    return RateLimiter.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toString();
                }
            }
            return "";
        }

        @Override
        public void close() {
            limiter.close();
        }
    }

    private final List<UnaryOperator<String>> nodes = new ArrayList<>();

    @BeforeAll
    @SuppressWarnings("unchecked")
    void start() throws Exception {
        String jar = Local.run(Local.project().resolve("bin/released-jar").toString())
                .lines()
                .reduce((first, last) -> last)
                .orElseThrow();
        URL[] classPath = Stream.concat(
                        Stream.of(jar),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)))
                .map(Path::of)
                .filter(entry -> !entry.equals(Path.of("target/classes").toAbsolutePath()))
                .map(entry -> Local.io(() -> entry.toUri().toURL()))
                .toArray(URL[]::new);
        String namespace = SharedRedis.namespace();
        nodes.add((UnaryOperator<String>) new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())
                .loadClass(Node.class.getName())
                .getConstructors()[0]
                .newInstance(SharedRedis.URL, namespace, SETTINGS));
        nodes.add(new Node(SharedRedis.URL, namespace, SETTINGS));
        assertThat(nodes.get(0).apply("origin"))
                .endsWith(Path.of(jar).getFileName().toString());
    }

    private static void run(UnaryOperator<String> node, String... commands) {
        assertThat(Stream.of(commands).map(node)).isSubsetOf("allowed", "");
    }

    @AfterAll
    void stop() throws Exception {
        for (UnaryOperator<String> node : nodes) {
            ((AutoCloseable) node).close();
        }
    }

    @ParameterizedTest
    @CsvSource({"sliding, 100", "large, 500", "fixed, 100", "bucket, 100", "calendar, 100", "redisson, 100"})
    void togetherTheyAdmitExactlyTheLimitAndSeeEachOthersRefunds(String policy, int limit) {
        String take = "take " + policy + " ana";
        nodes.forEach(node -> assertThat(node.apply(take)).isEqualTo("allowed"));
        List<String> answers = Local.race(
                        20,
                        thread -> Stream.generate(() -> nodes.get(thread % 2).apply(take))
                                .limit(limit / 10)
                                .toList())
                .stream()
                .flatMap(List::stream)
                .toList();
        assertThat(answers)
                .containsOnly("allowed", "refused")
                .filteredOn("allowed"::equals)
                .hasSize(limit - 2);
        for (int node = 0; node < 2; node++) {
            run(nodes.get(node), "refund");
            assertThat(Stream.of(take, take).map(nodes.get(1 - node))).containsExactly("allowed", "refused");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding", "large", "fixed", "bucket", "calendar"})
    void theReleasedNodeReadsADebtAsThisOneDoes(String policy) {
        RateLimiter today = ((Node) nodes.get(1)).limiter;
        today.settleCost(today.tryAcquire(policy, "debtor"), 1500);
        assertThat(nodes.get(0).apply("take " + policy + " debtor")).isEqualTo("refused");
        assertThat(Duration.parse(nodes.get(0).apply("wait " + policy + " debtor")))
                .isCloseTo(today.peek(policy, "debtor").retryAfter().orElseThrow(), ofSeconds(10));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void eachSeesTheOthersOpenChargesBansAndResets(int first) {
        UnaryOperator<String> here = nodes.get(first);
        UnaryOperator<String> there = nodes.get(1 - first);
        String take = "take login caller" + first;
        run(there, take, "settle 401");
        run(here, take);
        assertThat(there.apply(take)).as("while a charge is open").isEqualTo("refused");
        run(here, "settle 401");
        assertThat(Stream.of(there, here).map(node -> node.apply(take))).containsExactly("banned", "banned");
        run(here, "reset login caller" + first);
        assertThat(there.apply(take)).isEqualTo("allowed");
    }
}
