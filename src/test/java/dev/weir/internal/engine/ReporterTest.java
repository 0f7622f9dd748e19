package dev.weir.internal.engine;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Logged;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.api.EngineLimiter;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.memory.InMemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine counts, logs and tells of each decision. */
class ReporterTest {
    private final Logger logger = Logger.getLogger("dev.weir");
    private Engine engine;

    private RateLimiter limiter(String rate, RateLimitListener... listeners) {
        engine = new Engine(InMemoryStore.create().backend(), List.of(listeners));
        engine.install(List.of(Policy.named("p").key("user").rate(rate).build().definition()));
        return new EngineLimiter(engine, () -> {});
    }

    @AfterEach
    void restoreLevel() {
        logger.setLevel(null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1000/d", "1/d burst 1000", "1000/d, 5000/h"})
    void countsEachDecisionOfRacingThreadsOnce(String rate) {
        RateLimiter limiter = limiter(rate);
        assertThat(admittedInRace(8, 200, thread -> limiter.tryAcquire("p", "ana")))
                .isEqualTo(1000);
        PolicyMetrics metrics = engine.policy("p").metrics;
        assertThat(metrics.total(PolicyMetrics.Outcome.ALLOWED)).isEqualTo(1000);
        assertThat(metrics.total(PolicyMetrics.Outcome.REFUSED)).isEqualTo(600);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1/d", "1/d, 5/h"})
    void theLogFollowsItsLevelFromOneCallToTheNext(String rate) {
        RateLimiter limiter = limiter(rate);
        try (Logged log = new Logged()) {
            for (Level level : List.of(Level.INFO, Level.FINE, Level.FINER)) {
                logger.setLevel(level);
                admitted(limiter, "p", level + "\n", 2);
            }
            assertThat(log.lines)
                    .containsExactly(
                            "Policy p refused user=FINE%0a",
                            "Policy p admitted user=FINER%0a", "Policy p refused user=FINER%0a");
        }
    }

    @Test
    void aListenerGetsTheCallersOwnDecision() {
        List<Decision> heard = new ArrayList<>();
        RateLimiter limiter = limiter("1/d burst 2", new RateLimitListener() {
            @Override
            public void onGranted(String policy, String caller, Decision decision) {
                heard.add(decision);
            }
        });
        Decision first = limiter.tryAcquire("p", "ana");
        Decision second = limiter.tryAcquire("p", "ana");
        assertThat(heard).containsExactly(first, second);
        limiter.refund(heard.get(1));
        limiter.refund(second);
        assertThat(admitted(limiter, "p", "ana", 3)).isEqualTo(1);
    }

    @Test
    void aCallThatAPathAndAnAnnotationBothChargeIsCountedOnce() {
        limiter("11/d");
        PermitRequest byPath = PermitRequest.of(engine.policy("p"), CallerId.GLOBAL, null, 1);
        for (int request = 0; request < 6; request++) {
            assertThat(engine.decide(byPath).allowed()).isTrue();
            assertThat(engine.decide(byPath.topUp(1)).allowed()).isEqualTo(request < 5);
        }
        PolicyMetrics metrics = engine.policy("p").metrics;
        assertThat(metrics.total(PolicyMetrics.Outcome.ALLOWED)).isEqualTo(5);
        assertThat(metrics.total(PolicyMetrics.Outcome.REFUSED)).isEqualTo(1);
    }
}
