package dev.weir.redis.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.storeOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Cluster as it behaves while slots move and masters die, and behind one address. */
@Timeout(120)
class ClusterTest extends FaultFixture {
    private static final String[] POLICY = {"p.rate=5/h", "p.key=user"};

    private RedisFleet connectToCluster(String... configuration) {
        RedisFleet fleet = keep(RedisFleet.cluster(3, configuration));
        connect(Connector.toYaml(fleet.yaml(), "redisson.yaml"), POLICY);
        return fleet;
    }

    /** Begins to move a caller's slot from the first master to the second, and returns what ends the move. */
    private static Runnable beginMove(RedisFleet fleet, String caller) {
        RedisProcess from = fleet.servers().get(0);
        RedisProcess to = fleet.servers().get(1);
        String slot = from.call("CLUSTER", "KEYSLOT", "p:user=" + caller);
        String toId = to.call("CLUSTER", "MYID");
        to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", from.call("CLUSTER", "MYID"));
        from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
        return () -> {
            from.call("CLUSTER", "GETKEYSINSLOT", slot, 100)
                    .lines()
                    .forEach(key -> from.call("MIGRATE", Local.HOST, to.port, key, 0, 5000));
            Stream.of(to, from, fleet.servers().get(2))
                    .forEach(master -> master.call("CLUSTER", "SETSLOT", slot, "NODE", toId));
        };
    }

    @Test
    void aSlotThatIsHeldInMigrationTroublesNoOtherAndItsOwnCallsGoAgainUntilTheirDeadline() {
        RedisFleet fleet = connectToCluster();
        List<String> callers = fleet.callersInSlots("p", slot -> slot < 5000, 2);
        String moving = callers.get(0);
        List<String> others = Stream.concat(
                        Stream.of(callers.get(1)), fleet.callersInSlots("p", slot -> slot > 6000, 10).stream())
                .toList();
        limiter.tryAcquire("p", moving);
        Runnable endMove = beginMove(fleet, moving);
        for (long until = System.nanoTime() + 4_000_000_000L; System.nanoTime() < until; ) {
            long start = System.nanoTime();
            CompletableFuture<Decision> held = limiter.acquireAsync("p", Key.of("user", moving), 1, Duration.ZERO)
                    .toCompletableFuture();
            assertThat(others).noneMatch(caller -> limiter.peek("p", caller).degraded());
            assertThat(held.join().degraded()).isTrue();
            assertThat(ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(StoreOptions.DEFAULTS.timeout());
        }
        endMove.run();
        Local.await(
                "the four calls of the meantime are in Redis",
                ofSeconds(5),
                () -> limiter.peek("p", moving).remaining() == 0);
        assertThat(limiter.peek("p", moving).degraded()).isFalse();
        assertThat(health.outages()).isZero();
        assertThat(log.lines).singleElement().asString().contains("Decisions made without Redis", "TRYAGAIN");
    }

    @Test
    void callsThatMeetAMoveWhichEndsInTimeAreDecidedInRedis() {
        RedisFleet fleet = keep(RedisFleet.cluster(3, "user weir " + manualsAcl(4)));
        String yaml = fleet.yaml() + "username: weir\npassword: PASSWORD\n";
        use(
                RedisCounters.open(
                        Connector.toYaml(yaml, "redisson.yaml"), StoreOptions.DEFAULTS.withTimeout(ofSeconds(5))),
                POLICY);
        // One has keys in its slot, and meets TRYAGAIN. The other has none, and is sent on with ASK.
        List<String> callers = fleet.callersInSlots("p", slot -> slot < 5000, 2);
        limiter.tryAcquire("p", callers.get(0));
        List<Runnable> endMoves =
                callers.stream().map(caller -> beginMove(fleet, caller)).toList();
        List<CompletableFuture<Decision>> calls = callers.stream()
                .map(caller -> limiter.acquireAsync("p", Key.of("user", caller), 1, Duration.ZERO)
                        .toCompletableFuture())
                .toList();
        Local.sleep(ofMillis(300));
        endMoves.forEach(Runnable::run);
        assertThat(calls).map(call -> call.join().remaining()).containsExactly(3L, 4L);
        assertThat(fleet.servers().get(1).call("INFO", "commandstats")).contains("cmdstat_asking");
        assertExact();
        assertThat(fleet.servers().get(1).call("CLIENT", "LIST")).contains("user=weir");
    }

    @ParameterizedTest
    @ValueSource(strings = {"killed", "frozen"})
    void aMasterThatIsGoneAffectsItsOwnCallersOnly(String fate) throws Exception {
        RedisFleet fleet = connectToCluster("cluster-require-full-coverage no");
        RedisProcess victim = fleet.servers().get(2);
        String its = fleet.callersInSlots("p", slot -> slot > 11_000, 1).get(0);
        List<String> others = fleet.callersInSlots("p", slot -> slot < 10_000, 20);
        try (Load load = new Load("cluster " + fate, limiter)) {
            if (fate.equals("killed")) {
                victim.kill();
            } else {
                victim.freeze();
            }
            assertThat(limiter.tryAcquire("p", its).degraded()).isTrue();
            // Past the node timeout, so that the others have declared it failed.
            for (long until = System.nanoTime() + 8_000_000_000L;
                    System.nanoTime() < until;
                    Local.sleep(ofMillis(50))) {
                assertThat(others)
                        .noneMatch(caller -> limiter.tryAcquire("p", caller, 0).degraded());
            }
            assertThat(others).allMatch(caller -> admitted(limiter, "p", caller, 6) == 5);
            assertThat(log.containing(":" + victim.port + " is unavailable")).hasSize(1);

            Store second = keep(storeOf(
                    RedisCounters.open(Connector.toYaml(fleet.yaml(), "redisson.yaml"), StoreOptions.DEFAULTS)));
            RateLimiter newcomer = Fixtures.limiter(second, POLICY);
            assertThat(others)
                    .map(caller -> newcomer.peek("p", caller))
                    .noneMatch(state -> state.degraded() || state.allowed());
            if (fate.equals("killed")) {
                victim.start();
            } else {
                victim.thaw();
            }
            Local.await(
                    "both share its callers again",
                    ofSeconds(20),
                    () -> Stream.of(limiter, newcomer)
                            .noneMatch(node -> node.peek("p", its).degraded()));
            Local.await("all is up", ofSeconds(10), health::isUp);
            // The load counts threads, and those of a second node are no leak.
            second.close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aOneShardClusterBehindOneAddressIsExactWithTheAclOfASingleServer(boolean ownClient) {
        String url = keep(RedisFleet.cluster(1, "user weir " + manualsAcl(3)))
                .servers()
                .get(0)
                .url();
        connect(
                ownClient
                        ? Connector.borrowing(ownClient(config -> config.setUsername("weir")
                                .setPassword("PASSWORD")
                                .useSingleServer()
                                .setAddress(url)))
                        : Connector.toUrl(url.replace("//", "//weir:PASSWORD@")));
        assertExact();
    }

    @Test
    void oneNodeOfALargerClusterIsNamedAsSuch() {
        assertSetUpFault(
                Connector.toUrl(keep(RedisFleet.cluster()).servers().get(0).url()),
                "one node of a Cluster",
                "ratelimit.redis.config");
    }
}
