package dev.weir.admin.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.EngineLimiter;
import dev.weir.memory.InMemoryStore;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopRefusedTest {
    @Test
    void aFloodOfOneOffCallersStaysBoundedAndLeavesTheWorstOnTop() {
        Engine engine = new Engine(InMemoryStore.create().backend(), List.of());
        engine.install(List.of(Policy.named("p").rate("0/s").build().definition()));
        TopRefused top = new TopRefused();
        engine.subscribeToRefusals(top);
        RateLimiter limiter = new EngineLimiter(engine, () -> {});
        IntStream.range(0, 50_000).forEach(i -> limiter.tryAcquire("p", i % 100 == 0 ? "worst" : "caller" + i));
        assertThat(top.rows().count()).isLessThanOrEqualTo(TopRefused.CAPACITY);
        assertThat(top.rows().limit(1).map(row -> row.permitRequest().caller + " " + row.refusals()))
                .containsExactly("key=worst 500");
    }
}
