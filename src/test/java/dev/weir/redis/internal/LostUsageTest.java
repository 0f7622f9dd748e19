package dev.weir.redis.internal;

import static dev.weir.Fixtures.admittedInRace;
import static dev.weir.Fixtures.storeOf;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Bill;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.usage.Gap;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Two nodes serve a seeded day while something happens to their usage. Its export is then exact, or says what it lacks.
 */
class LostUsageTest extends FaultFixture {
    private static final String[] POLICY = {
        "api.rate=unlimited", "api.key=user", "api.keep-usage=9d", "api.refund-on=5xx"
    };

    private final TestClock clock = new TestClock();
    private final LocalDate day =
            LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC).plusDays(1);
    private final Random random = new Random(Long.getLong("faults.seed", 1));
    private final Map<String, Long> tally = new HashMap<>();
    private final RedisProcess redis = keep(new RedisProcess()).start();
    private final FaultyProxy link = keep(new FaultyProxy(redis.port));

    private record Node(Store store, RateLimiter limiter) {}

    private Node first;
    private Node second;

    private Node node(String url, StoreOptions options, String... policy) {
        Store store = keep(storeOf(RedisCounters.open(Connector.toUrl(url), options, Script.Library.load(), clock)));
        return new Node(store, Fixtures.limiter(store, policy));
    }

    private Node node(String url) {
        return node(url, StoreOptions.DEFAULTS, POLICY);
    }

    @BeforeEach
    void startTheDayBefore() {
        first = node(redis.url());
        second = node(link.url());
        clock.advance(ofDays(1));
        serve(first, second);
        send(first, second);
    }

    private void serve(Node... nodes) {
        for (int call = 0; call < 500; call++) {
            RateLimiter limiter = nodes[call % nodes.length].limiter;
            String user = "user" + random.nextInt(100);
            Decision decision = limiter.tryAcquire("api", user, 1 + random.nextInt(9));
            if (random.nextInt(4) == 0) {
                limiter.settle(decision, 500);
            } else {
                tally.merge(day + " user=" + user, decision.cost(), Long::sum);
            }
        }
    }

    /** A reading begins by sending. */
    private static void send(Node... nodes) {
        Stream.of(nodes)
                .forEach(node -> Local.await(
                        "usage is sent",
                        ofSeconds(20),
                        () -> Bill.read(node.store, LocalDate.EPOCH, LocalDate.EPOCH, POLICY)
                                .rows()
                                .isEmpty()));
    }

    private Bill billOfFinishedDay() {
        clock.advance(ofDays(1));
        send(first);
        return Bill.read(first.store, day, day, POLICY);
    }

    private void assertWhole() {
        assertThat(billOfFinishedDay()).isEqualTo(new Bill(tally, List.of()));
    }

    private void assertMarked(String cause) {
        Bill bill = billOfFinishedDay();
        assertThat(bill.rows()).isNotEqualTo(tally);
        assertThat(bill.gaps()).anyMatch(gap -> gap.startsWith(day + ": ") && gap.contains(cause));
    }

    private void cutOffSecond() {
        link.forwardTo(Local.freePort());
        link.silenceOpenConnections();
    }

    @Test
    void aDayWithARedeploymentAndNoLossIsNotMarked() {
        serve(first, second);
        second.store.close();
        serve(first, node(redis.url()));
        assertWhole();
    }

    @Test
    void redisRestartsEmpty() {
        redis.kill();
        redis.start();
        serve(first, second);
        send(first, second);
        assertMarked("has counted only since");
    }

    @Test
    void redisIsKilledBetweenTwoSnapshots() {
        redis.call("SAVE");
        serve(first, second);
        send(first, second);
        redis.kill();
        redis.start();
        serve(first, second);
        send(first, second);
        assertMarked("has lost usage");
    }

    @Test
    void aNodeStopsAfterTheLastSnapshot() {
        redis.call("SAVE");
        serve(second);
        second.store.close();
        redis.kill();
        redis.start();
        assertMarked("has not reported");
    }

    private void fillRedis(String evictionPolicy) {
        long used = Long.parseLong(redis.call("INFO", "memory").replaceAll("(?s).*\\bused_memory:(\\d+).*", "$1"));
        redis.call("CONFIG", "SET", "maxmemory-policy", evictionPolicy);
        redis.call("CONFIG", "SET", "maxmemory", used + 1_000_000);
        RateLimiter flood = node(redis.url(), StoreOptions.DEFAULTS, "flood.rate=5/h").limiter;
        admittedInRace(
                40, 1000, thread -> flood.tryAcquire("flood", UUID.randomUUID().toString()));
        assertThat(redis.call("INFO", "stats")).doesNotContain("evicted_keys:0");
        redis.call("CONFIG", "SET", "maxmemory", 0);
    }

    @Test
    void aVolatilePolicyEvictsNoUsage() {
        fillRedis("volatile-lru");
        serve(first, second);
        assertWhole();
    }

    @Test
    void redisEvictsAnyKey() {
        fillRedis("allkeys-lru");
        serve(first, second);
        assertMarked("");
    }

    @Test
    void aNodeIsRedeployedWhileItCannotReachRedis() {
        cutOffSecond();
        serve(first, second);
        second.store.close();
        assertThat(log.containing("the export lacks")).hasSize(1);
        assertMarked("has not reported");
    }

    @Test
    void aNodeComesAndGoesWithinAnOutageAndAnotherFollowsIt() {
        cutOffSecond();
        Node brief = node(link.url());
        serve(brief);
        brief.store.close();
        Node next = node(link.url());
        link.forwardTo(redis.port);
        send(second, next);
        assertMarked("started while the store did not answer");
    }

    @Test
    void aNodeThatIsCutOffMarksTodayUntilItHasReported() {
        cutOffSecond();
        serve(first, second);
        assertThat(Bill.read(first.store, day, day, POLICY).gaps())
                .singleElement()
                .asString()
                .contains("has not reported");
        link.forwardTo(redis.port);
        Local.await(
                "the node is back",
                ofSeconds(20),
                () -> second.store.backend().health().isUp());
        assertThat(Bill.read(first.store, day, day, POLICY)).isEqualTo(new Bill(tally, List.of()));
    }

    @Test
    void aFloodOfStrangersInAnOutageLeavesTheCustomersExact() {
        Node small = node(link.url(), StoreOptions.DEFAULTS.withMemoryBudget(2 << 20), POLICY);
        serve(small);
        List<Decision> open = IntStream.range(0, 100)
                .mapToObj(i -> small.limiter.tryAcquire("api", "user" + i, 1000))
                .toList();
        send(small);
        cutOffSecond();
        IntStream.range(0, 150_000).forEach(i -> {
            small.limiter.tryAcquire("api", "stranger" + i, 20);
            if (i == 100_000) {
                open.forEach(small.limiter::refund);
                serve(small);
            }
        });
        link.forwardTo(redis.port);
        send(small, second);

        Bill bill = billOfFinishedDay();
        assertThat(bill.rows()).containsAllEntriesOf(tally);
        assertThat(bill.gaps()).containsExactly(day + ": " + Gap.NO_ROOM);
    }

    @Test
    void oldDaysAreDeletedByTheLongestKeepUsageAndAreMarkedIfThatIsRaised() {
        second.store.close();
        Node slip = node(redis.url(), StoreOptions.DEFAULTS, "api.rate=unlimited", "api.keep-usage=1d");
        clock.advance(ofDays(9));
        Callable<String> dropped = () -> redis.call("HGET", "ratelimit:v1:{usage:api:ledger}", "dropped");
        Local.await(
                "the day before is deleted",
                ofSeconds(30),
                () -> dropped.call().equals(day.minusDays(1).toString()));
        assertThat(Bill.read(first.store, day, day, POLICY)).isEqualTo(new Bill(tally, List.of()));

        clock.advance(ofDays(1));
        Local.await(
                "the day is deleted",
                ofSeconds(30),
                () -> Bill.read(slip.store, day, day, POLICY).rows().isEmpty());
        assertThat(Bill.read(first.store, day, day, "api.rate=unlimited", "api.keep-usage=90d")
                        .gaps())
                .contains(day + ": " + Gap.DELETED);
    }
}
