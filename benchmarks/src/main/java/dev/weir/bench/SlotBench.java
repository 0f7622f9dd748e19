package dev.weir.bench;

import dev.weir.testing.RedisProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Taking a slot and releasing it, beside Redisson's semaphore with leases. A pair counts as one. */
final class SlotBench {
    private static final int THREADS = 64;
    private static final String BASELINE = "RPermitExpirableSemaphore";

    private SlotBench() {}

    static void compare() {
        try (RedisProcess redis = new RedisProcess().start();
                RedisContenders contenders = new RedisContenders(redis.url())) {
            for (int callers : new int[] {1, 1000}) {
                List<String> keys = RedisBench.keys(callers);
                Function<Supplier<IntPredicate>, Supplier<Table.Round>> round = prepare -> () -> {
                    redis.call("FLUSHALL");
                    return Drive.measure(prepare.get(), callers, THREADS, RedisBench.NEVER_REACHED);
                };
                Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
                rounds.put("Weir", round.apply(() -> contenders.weirSlots(keys, THREADS)));
                rounds.put(BASELINE, round.apply(() -> contenders.semaphore(keys, THREADS)));
                Table.interleaved(rounds).print("Slots of " + callers + " callers, " + THREADS + " threads", BASELINE);
            }
        }
    }
}
