package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** An empty store on a clock that the test owns, and a caller "ana" of a policy "p". */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ContractFixture {
    private static final List<String> SCRIPTED = List.of("sliding-window", "fixed-window", "token-bucket", "calendar");

    protected TestClock clock;
    Store store;
    RateLimiter limiter;
    private final Queue<Decision> taken = new ConcurrentLinkedQueue<>();

    /** Sets {@link #clock}, and returns an empty store that counts by it. */
    protected abstract Store emptyStore();

    @BeforeEach
    void open() {
        store = emptyStore();
    }

    /** A store that the next test shares would go on renewing them. */
    @AfterEach
    void releaseSlots() {
        taken.forEach(decision -> limiter.release(decision));
        taken.clear();
    }

    static List<String> scripted() {
        return SCRIPTED;
    }

    void given(String... policies) {
        limiter = Fixtures.limiter(store, policies);
    }

    Decision take(long cost) {
        return kept(limiter.tryAcquire("p", "ana", cost));
    }

    Decision kept(Decision decision) {
        assertThat(decision.degraded()).isFalse();
        taken.add(decision);
        return decision;
    }

    int admitted(int tries) {
        return (int) IntStream.range(0, tries)
                .filter(i -> kept(limiter.tryAcquire("p", "ana")).allowed())
                .count();
    }

    long remaining() {
        return limiter.peek("p", "ana").remaining();
    }
}
