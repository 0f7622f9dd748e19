package dev.weir.bench;

import static java.util.Objects.requireNonNull;

import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.internal.path.PathIndex;
import dev.weir.internal.path.PathPattern;
import dev.weir.memory.InMemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A request's way from its path to a decision in memory, among few policies or many. Ten of them get the traffic. */
@State(Scope.Benchmark)
public class PathBench {
    private static final int BUSY = 10;

    @Param("10")
    public int rules;

    private final PathIndex<String> index = new PathIndex<>(true);
    private List<String> paths = List.of();
    private @Nullable RateLimiter limiter;

    @Setup
    public void fill() {
        RateLimiter.Builder builder = RateLimiter.builder(InMemoryStore.create());
        for (int i = 0; i < rules; i++) {
            builder.policy(Policy.named("rule" + i).rate("1000000000/s").build());
            index.add(PathPattern.parseAll("GET /api/thing" + i + "/{id}/*").get(0), "rule" + i);
        }
        limiter = builder.build();
        paths = IntStream.range(0, BUSY)
                .mapToObj(i -> "/api/thing" + i * (rules / BUSY) + "/42/pdf")
                .toList();
    }

    @Benchmark
    public boolean decide() {
        List<String> matched = new ArrayList<>();
        index.find(
                "GET",
                PathPattern.segments(paths.get(ThreadLocalRandom.current().nextInt(BUSY))),
                matched::add);
        return Jmh.mustAdmit(
                requireNonNull(limiter).tryAcquire(matched.get(0), "alice").allowed());
    }
}
