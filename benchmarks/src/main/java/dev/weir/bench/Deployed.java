package dev.weir.bench;

import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.admin.internal.TopRefused;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.EngineLimiter;
import java.util.List;

/** Weir as an application with the admin page runs it: metrics, the most refused callers and the log are all on. */
final class Deployed {
    private Deployed() {}

    static RateLimiter limiter(Store store, Policy policy, RateLimitListener... listeners) {
        Engine engine = new Engine(store.backend(), List.of(listeners));
        engine.subscribeToRefusals(new TopRefused());
        engine.install(List.of(policy.definition()));
        return new EngineLimiter(engine, () -> {});
    }
}
