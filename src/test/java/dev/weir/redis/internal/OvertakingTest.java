package dev.weir.redis.internal;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Key;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import io.netty.util.concurrent.FastThreadLocalThread;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On the application's own client, which has many connections, one of them is slow to deliver a settlement. */
class OvertakingTest extends FaultFixture {
    private static final Key ALICE = Key.of("ip", "alice");

    private FaultyProxy proxy;

    @BeforeEach
    void connectThroughAPool() {
        proxy = keep(new FaultyProxy(keep(new RedisProcess()).start().port));
        use(
                RedisCounters.open(
                        Connector.borrowing(
                                ownClient(config -> config.useSingleServer().setAddress(proxy.url()))),
                        StoreOptions.DEFAULTS.withTimeout(ofSeconds(10))),
                "slot.max-concurrent=1");
    }

    /** On a thread of Netty's, a settlement returns before Redis has it. */
    private void sendSlowly(Runnable settlement) throws InterruptedException {
        proxy.delayNextScript(ofSeconds(1));
        Thread loop = new FastThreadLocalThread(settlement);
        loop.start();
        loop.join();
        Local.await("the settlement is on its way", ofSeconds(5), () -> !proxy.isWaitingForScript());
    }

    @Test
    void aDecisionSeesTheRefundBeforeIt() throws Exception {
        Decision spent = limiter.tryAcquire("local", ALICE, 3);
        sendSlowly(() -> limiter.refund(spent));
        assertThat(limiter.tryAcquire("local", ALICE).allowed()).isTrue();
        assertNothingWasDegraded();
    }

    @Test
    void aDecisionSeesTheTrueCostBeforeIt() throws Exception {
        Decision spent = limiter.tryAcquire("local", ALICE);
        sendSlowly(() -> limiter.settleCost(spent, 3));
        assertThat(limiter.tryAcquire("local", ALICE).allowed()).isFalse();
        assertNothingWasDegraded();
    }

    @Test
    void aDecisionSeesTheReleaseBeforeIt() throws Exception {
        Decision held = limiter.tryAcquire("slot", ALICE);
        sendSlowly(() -> limiter.release(held));
        assertThat(limiter.tryAcquire("slot", ALICE).allowed()).isTrue();
        assertNothingWasDegraded();
    }

    @Test
    void otherCallersPassIt() throws Exception {
        Decision spent = limiter.tryAcquire("local", ALICE, 3);
        sendSlowly(() -> limiter.refund(spent));
        var alices = limiter.acquireAsync("local", ALICE, 1, ZERO).toCompletableFuture();
        assertThat(limiter.tryAcquire("local", Key.of("ip", "bob")).allowed()).isTrue();
        assertThat(alices).isNotDone();
        assertThat(alices.join().allowed()).isTrue();
    }
}
