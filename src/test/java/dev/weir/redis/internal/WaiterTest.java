package dev.weir.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Local;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class WaiterTest {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    @Test
    void anAnswerSeenWithoutSleepingDoesNotCutTheThreadsNextParkShort() {
        Thread caller = new Thread(() -> {
            Waiter waiter = new Waiter(System.nanoTime() + PATIENCE.toNanos());
            waiter.succeed(new ScriptReply(ByteBuffer.allocate(0), 0));
            Local.io(waiter::await);
            waiter.wake();
            LockSupport.park(this);
        });
        caller.start();
        Local.await("the caller parks or ends", PATIENCE, () -> !caller.isAlive() || isParkedByThisTest(caller));
        Local.sleep(Duration.ofMillis(20));
        assertThat(isParkedByThisTest(caller)).isTrue();
        LockSupport.unpark(caller);
    }

    private static boolean isParkedByThisTest(Thread thread) {
        return LockSupport.getBlocker(thread) instanceof WaiterTest;
    }
}
