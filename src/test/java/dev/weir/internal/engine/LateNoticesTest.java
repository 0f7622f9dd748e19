package dev.weir.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimitListener;
import dev.weir.config.Policies;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.Notices;
import dev.weir.memory.InMemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LateNoticesTest {
    @Test
    void aListenerThatBlocksDoesNotHoldUpTheThreadOfTheChores() throws InterruptedException {
        CountDownLatch told = new CountDownLatch(1);
        CompletableFuture<Boolean> mayReturn = new CompletableFuture<>();
        Engine engine = new Engine(InMemoryStore.create().backend(), List.of(new RateLimitListener() {
            @Override
            public void onThreshold(String policy, String caller, int percent, Decision decision) {
                told.countDown();
                mayReturn.join();
            }
        }));
        engine.install(List.of(Policies.from(Fixtures.settings("policy.p.rate=5/month", "policy.p.notify-at=80%"))
                .find("p")
                .orElseThrow()
                .definition()));
        engine.policy("p").notices.due.add(new Notices.Notice(CallerId.GLOBAL, 80, CallResult.UNLIMITED));
        try {
            assertThat(CompletableFuture.runAsync(engine::reportNotices)).succeedsWithin(Duration.ofSeconds(10));
            assertThat(told.await(10, TimeUnit.SECONDS)).isTrue();
        } finally {
            mayReturn.complete(true);
            engine.close(() -> {});
        }
    }
}
