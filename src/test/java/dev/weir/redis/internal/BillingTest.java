package dev.weir.redis.internal;

import static dev.weir.Fixtures.storeOf;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Bill;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Overrides;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.SharedRedis;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Notices and usage by day across two nodes, while Redis fails. */
class BillingTest extends FaultFixture {
    private static final ZoneId ZONE = ZoneId.of("America/St_Johns");
    private static final String[] POLICY = {
        "api.rate=1000000000/month", "api.key=user", "api.keep-usage=90d", "api.zone=" + ZONE, "api.refund-on=5xx"
    };

    private final LocalDate firstDay = LocalDate.now(ZONE);
    private final AtomicReference<Instant> now = new AtomicReference<>(
            firstDay.plusDays(1).atStartOfDay(ZONE).toInstant().minusSeconds(1));
    private final Map<String, Long> tally = new ConcurrentHashMap<>();

    private Store node(Connector connector) {
        return keep(storeOf(RedisCounters.open(connector, StoreOptions.DEFAULTS, Script.Library.load(), now::get)));
    }

    /** Calls that are settled in every way, and what they should be billed. */
    private void serve(List<Store> nodes, int seed) {
        List<RateLimiter> limiters =
                nodes.stream().map(store -> Fixtures.limiter(store, POLICY)).toList();
        LocalDate day = LocalDate.ofInstant(now.get(), ZONE);
        Local.race(8, thread -> {
            Random random = new Random(seed * 100L + thread);
            RateLimiter node = limiters.get(thread % 2);
            for (int call = 0; call < 150; call++) {
                String user = "user" + random.nextInt(300);
                long cost = random.nextInt(50);
                Decision decision = node.tryAcquire("api", user, cost);
                assertThat(decision.allowed()).isTrue();
                int ending = random.nextInt(4);
                long billed = ending == 0 ? 0 : ending == 1 ? random.nextInt(100) : cost;
                if (ending == 1) {
                    node.settleCost(decision, billed);
                } else {
                    node.settle(decision, ending == 0 ? 500 : 200);
                }
                if (billed > 0) {
                    tally.merge(day + " user=" + user, billed, Long::sum);
                }
            }
            return true;
        });
    }

    private Map<String, Long> export(Store node) {
        return Bill.read(node, firstDay, firstDay.plusDays(1), POLICY).rows();
    }

    private void assertExportEqualsTally(Store reader) {
        Local.await(
                "every node has sent its usage",
                ofSeconds(20),
                () -> export(reader).equals(tally));
        Local.sleep(ofMillis(1200));
        assertThat(export(reader)).as("and none of it again").isEqualTo(tally);
    }

    @Test
    void theExportEqualsWhatWasServedThroughAnOutageAndLostReplies() {
        RedisProcess redis =
                keep(new RedisProcess("appendonly yes", "appendfsync always")).start();
        FaultyProxy proxy = keep(new FaultyProxy(redis.port));
        List<Store> nodes = List.of(node(Connector.toUrl(proxy.url())), node(Connector.toUrl(redis.url())));
        proxy.loseNextReplyAbout("{usage:api:" + firstDay);
        serve(nodes, 1);
        assertExportEqualsTally(nodes.get(1));

        serve(nodes, 2);
        redis.freeze();
        serve(nodes, 3);
        Local.sleep(ofSeconds(1));
        redis.thaw();
        now.updateAndGet(before -> before.plusSeconds(1));
        serve(nodes, 4);
        redis.kill();
        serve(nodes, 5);
        assertThatThrownBy(() -> export(nodes.get(1))).isInstanceOf(RateLimiterUnavailableException.class);
        redis.start();
        assertExportEqualsTally(nodes.get(1));
        assertThat(tally.keySet().stream().map(row -> row.substring(0, 10)).distinct())
                .hasSize(2);
    }

    @Test
    void itWorksOnAClusterAndANodeThatStopsSendsItsLastUsage() {
        RedisFleet cluster = keep(RedisFleet.cluster());
        List<Store> nodes = Stream.generate(() -> node(Connector.toYaml(cluster.yaml(), "redisson.yaml")))
                .limit(2)
                .toList();
        serve(nodes, 1);
        nodes.get(0).close();
        assertThat(export(nodes.get(1))).isEqualTo(tally);
    }

    @Test
    void usageReachesRedisUnderTheManualsPermissions() {
        RedisProcess redis =
                keep(new RedisProcess("user weir " + manualsAcl(5))).start();
        String url = redis.url().replace("//", "//weir:PASSWORD@");
        Store reader = node(Connector.toUrl(url));
        Store writer = node(Connector.toUrl(url));
        serve(List.of(writer, writer), 1);
        assertThat(export(reader)).isEqualTo(tally);
        PolicyCaller whose = new PolicyCaller("api", CallerId.GLOBAL);
        writer.backend().shared().overrides().write(whose, new LiveOverride("1/s", "", 0, "operator"));
        Overrides read = reader.backend().shared().overrides();
        read.ofPolicies();
        assertThat(read.ofCallersSince(0).overrides()).containsOnlyKeys(whose);
    }

    @Test
    void racingNodesGiveOneNoticeOfEachShareInEachWindow() {
        String namespace = SharedRedis.namespace();
        List<ClockedRedis> stores = Stream.generate(() ->
                        keep(new ClockedRedis(Connector.toUrl(SharedRedis.URL), List.of(SharedRedis.PORT), namespace)))
                .limit(2)
                .toList();
        TestClock clock = stores.get(0).restart();
        List<String> notices = new CopyOnWriteArrayList<>();
        RateLimitListener listener = new RateLimitListener() {
            @Override
            public void onThreshold(String policy, String caller, int percent, Decision decision) {
                notices.add(percent + "% at " + decision.limits().get(0).used());
            }
        };
        List<RateLimiter> nodes = stores.stream()
                .map(store -> Fixtures.limiter(
                        store, listener, "api.rate=500/day", "api.algorithm=fixed-window", "api.notify-at=80%, 100%"))
                .toList();
        for (int window = 0; window < 5; window++) {
            Local.race(64, thread -> {
                for (int call = 0; call < 20; call++) {
                    Decision decision = nodes.get(thread % 2).tryAcquire("api", "ana");
                    if (call % 3 == 2) {
                        nodes.get(thread % 2).refund(decision);
                    }
                }
                return true;
            });
            assertThat(notices).containsExactlyInAnyOrder("80% at 400", "100% at 500");
            notices.clear();
            clock.advance(ofDays(1));
        }
    }
}
