package dev.weir.redis.internal;

import static dev.weir.Fixtures.admitted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Key;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.redis.RedisStore;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault of a real Redis, with the default timeout and refusal cache. */
class RedisFaultsTest extends FaultFixture {
    private void assertEachModeHolds() {
        Local.await(
                "the outage is noticed",
                ofSeconds(5),
                () -> limiter.tryAcquire("local", UUID.randomUUID().toString()).degraded());
        String caller = UUID.randomUUID().toString();
        assertThat(admitted(limiter, "local", caller, 5)).isEqualTo(3);
        assertThat(admitted(limiter, "allow", caller, 5)).isEqualTo(5);
        assertThatThrownBy(() -> limiter.tryAcquire("deny", caller))
                .isInstanceOf(RateLimiterUnavailableException.class);
        assertThatThrownBy(
                        () -> limiter.tryAcquire(Map.of("allow", Key.of("ip", caller), "deny", Key.of("ip", caller))))
                .isInstanceOf(RateLimiterUnavailableException.class);
    }

    @Test
    void killedAndRestartedUnderLoad() throws Exception {
        RedisProcess redis = connectTo();
        try (Load load = new Load("kill", limiter)) {
            Local.sleep(ofMillis(300));
            redis.kill();
            assertEachModeHolds();
            Local.sleep(ofSeconds(6));
            redis.start();
            assertSharedAgain("restart");
        }
    }

    @Test
    void frozenAndThawedUnderLoad() throws Exception {
        RedisProcess redis = connectTo();
        try (Load load = new Load("freeze", limiter)) {
            Local.sleep(ofMillis(300));
            redis.freeze();
            assertEachModeHolds();
            Local.sleep(ofSeconds(7));
            redis.thaw();
            assertSharedAgain("thaw");
        }
    }

    @Test
    void sentinelFailsOverUnderLoadAndUsageSurvives() throws Exception {
        RedisFleet fleet = keep(RedisFleet.sentinel());
        connect(Connector.toYaml(fleet.yaml(), "redisson.yaml"));
        admitted(limiter, "local", "ana", 2);
        RedisProcess replica = fleet.servers().get(1);
        Local.await(
                "the replica has the usage",
                ofSeconds(10),
                () -> replica.call("KEYS", "*").contains("ana"));
        try (Load load = new Load("failover", limiter)) {
            fleet.servers().get(0).kill();
            assertEachModeHolds();
            Local.await(
                    "the sentinels name the new master",
                    ofSeconds(60),
                    () -> fleet.sentinels().stream()
                            .allMatch(sentinel -> sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")
                                    .endsWith("" + replica.port)));
            assertSharedAgain("failover");
        }
        assertThat(admitted(limiter, "local", "ana", 3)).isEqualTo(1);
    }

    @Test
    void downAtStartIsPickedUpLaterAndLoggedOnceEachWay() {
        RedisProcess redis = keep(new RedisProcess("requirepass s3cr+t%"));
        connect(Connector.toUrl(redis.url().replace("//", "//:s3cr+t%@")));
        assertEachModeHolds();
        Local.sleep(ofSeconds(1));
        redis.start();
        assertSharedAgain("late start");
        assertThat(log.containing("Redis is unavailable")).hasSize(1);
        Local.await(
                "the recovery is logged once",
                ofSeconds(5),
                () -> log.containing("available again").size() == 1);
        assertThat(log.containing("s3cr")).isEmpty();
    }

    @Test
    void aCallThatTimedOutWritesNothingWhenRedisWakesAndFlappingGrantsNothingTwice() {
        RedisProcess redis = connectTo();
        int admitted = 0;
        for (int flap = 0; flap < 3; flap++) {
            redis.freeze();
            admitted += admitted(limiter, "local", "ana", 5);
            redis.thaw();
            assertSharedAgain("flap");
            // The call that timed out wrote nothing when Redis woke, and the node could not know that.
            assertThat(limiter.peek("local", "ana").remaining()).isEqualTo(1);
        }
        assertThat(admitted).isEqualTo(3);
    }

    @Test
    void aLateOrLostReplyChargesOnce() {
        FaultyProxy proxy = keep(new FaultyProxy(keep(new RedisProcess()).start().port));
        connect(Connector.toUrl(proxy.url()));
        proxy.delayNextReply(ofMillis(1500));
        assertThat(limiter.tryAcquire("local", "late").degraded()).isTrue();
        assertSharedAgain("late reply");
        proxy.loseNextReply();
        assertThat(limiter.tryAcquire("local", "lost").degraded()).isTrue();
        assertSharedAgain("lost reply");
        assertThat(Stream.of("late", "lost")
                        .map(caller -> limiter.peek("local", caller).remaining()))
                .containsExactly(2L, 2L);
    }

    @Test
    void aConnectionThatDiesSilentlyIsReplaced() {
        FaultyProxy proxy = keep(new FaultyProxy(keep(new RedisProcess()).start().port));
        connect(Connector.toUrl(proxy.url()));
        proxy.silenceOpenConnections();
        assertEachModeHolds();
        assertSharedAgain("silent connection");
    }

    @Test
    void lostScriptsAreLoadedAgain() {
        RedisProcess redis = connectTo();
        assertThat(admitted(limiter, "deny", "ana", 2)).isEqualTo(2);
        redis.call("SCRIPT", "FLUSH");
        assertThat(admitted(limiter, "deny", "ana", 2)).isEqualTo(1);
    }

    @Test
    void aFullRedisIsAnOutage() {
        RedisProcess redis = connectTo();
        redis.call("CONFIG", "SET", "maxmemory", "1");
        assertEachModeHolds();
        Local.sleep(ofMillis(600));
        assertThat(log.lines).singleElement().asString().contains("maxmemory");
        redis.call("CONFIG", "SET", "maxmemory", "0");
        assertSharedAgain("OOM");
    }

    @Test
    void aReadOnlyReplicaIsAnOutage() {
        RedisProcess redis = connectTo();
        redis.call("REPLICAOF", Local.HOST, keep(new RedisProcess()).start().port);
        assertEachModeHolds();
        assertThat(log.containing("READONLY")).hasSize(1);
        redis.call("REPLICAOF", "NO", "ONE");
        assertSharedAgain("replica");
    }

    @Test
    void aWrongPasswordStopsTheStart() {
        RedisProcess redis = keep(new RedisProcess("requirepass right")).start();
        assertSetUpFault(
                Connector.toUrl(redis.url().replace("//", "//default:hunter2@")),
                "WRONGPASS",
                "Check the user and the password");
    }

    @Test
    void aPasswordThatTurnsWrongIsNamedWithItsCureAndLeaksNoThreads() {
        RedisProcess redis =
                keep(new RedisProcess("user app on >hunter2 ~* +@all")).start();
        connect(Connector.toUrl(redis.url().replace("//", "//app:hunter2@")));
        redis.call("ACL", "SETUSER", "app", "resetpass", ">other");
        redis.call("CLIENT", "KILL", "USER", "app");
        assertEachModeHolds();
        Local.await(
                "it is warned of",
                ofSeconds(20),
                () -> health.warnings.list().toString().contains("Check the user and the password"));
        int threads = Thread.activeCount();
        Local.sleep(ofSeconds(3));
        assertThat(Thread.activeCount()).isLessThanOrEqualTo(threads + 5);
        assertThat(log.containing("hunter2")).isEmpty();
    }

    @Test
    void theManualsAclIsEnough() {
        String acl = manualsAcl(3);
        RedisProcess redis = keep(new RedisProcess("user weir " + acl)).start();
        connect(Connector.toUrl(redis.url().replace("//", "//weir:PASSWORD@") + "/3"));
        for (String policy : List.of("deny", "rr")) {
            limiter.refund(limiter.tryAcquire(policy, "ana"));
            assertThat(admitted(limiter, policy, "ana", 4)).isEqualTo(3);
            limiter.reset(policy, "ana");
            assertThat(limiter.peek(policy, "ana").remaining()).isEqualTo(3);
        }
        limiter.ban("deny", "ana", ofHours(1));
        assertThat(redis.call("INFO", "keyspace")).contains("db3:").doesNotContain("db0:");
        assertThat(log.lines).isEmpty();
    }

    @Test
    void aUserWhoMayNotReadOverridesStillSharesLimits() {
        RedisProcess redis =
                keep(new RedisProcess("user weir on >pw ~* +@all -hgetall")).start();
        RedisStore store = keep(RedisStore.connect(redis.url().replace("//", "//weir:pw@")));
        assertThatThrownBy(() -> store.backend().shared().overrides().ofPolicies())
                .isInstanceOf(RateLimiterUnavailableException.class);
        assertThat(store.backend().health().outages()).isZero();
        assertThat(log.lines).singleElement().asString().contains("live overrides");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "rr"})
    void keysThatAreDeletedOrOverwrittenHealAndHarmNobodyElse(String policy) {
        try (RedisCli cli = new RedisCli(connectTo().port)) {
            admitted(limiter, policy, "bystander", 3);
            List<Consumer<String>> harms = List.of(
                    key -> {},
                    key -> cli.call("LPUSH", key, "x"),
                    key -> cli.call("SET", key, "twenty-three characters"));
            for (Consumer<String> harm : harms) {
                limiter.reset(policy, "ana");
                limiter.tryAcquire(policy, "ana");
                for (String key : cli.list("KEYS", "*=ana}*")) {
                    cli.call("DEL", key);
                    harm.accept(key);
                }
                assertThat(admitted(limiter, policy, "ana", 4)).isEqualTo(3);
            }
            assertThat(admitted(limiter, policy, "bystander", 1)).isZero();
            assertThat(log.lines).isEmpty();
        }
    }
}
