package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settler;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.RemoteBackend;
import dev.weir.internal.store.RemoteStore;
import dev.weir.internal.store.Shared;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Text;
import dev.weir.internal.usage.SharedUsage;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The counters in Redis: turns what a store is asked into operations, for whichever connection is current. */
public final class RedisCounters implements RemoteStore {

    private final RedisKeys keys;
    private final StoreHealth health;
    private final Consumer<PolicyResult> learner;
    private final ConnectionKeeper keeper;
    private final RedissonAlgorithm redisson;
    private final SharedUsage usage;
    private final Shared shared;
    private final SideScripts side;

    private RedisCounters(
            Connector connector,
            StoreOptions options,
            Script.Library scripts,
            Backend local,
            Settler settler,
            Consumer<PolicyResult> learner) {
        this.learner = learner;
        this.keys = new RedisKeys(options.namespace());
        this.health = local.health();
        this.redisson = new RedissonAlgorithm(scripts.redissonWait(), settler);
        Breaker breaker = new Breaker(health);
        Supplier<Batcher> connect = () -> new Batcher(
                new Calls(connector.open(options.timeout(), health.warnings), options.timeout(), breaker, health),
                scripts.decide(),
                bytes -> new ScriptReply(bytes, settler, learner),
                options);
        this.keeper = new ConnectionKeeper(
                connect, new Probe(scripts.probe(), keys, options.timeout()), breaker, health, options);
        this.side = new SideScripts(keeper, health.warnings);
        this.usage = new SharedUsage(
                new RedisUsage(side, scripts.usage(), keys),
                local.clock(),
                options.memory().bytesOfUsage(),
                health.warnings);
        this.shared = new Shared(
                new SharedOverrides(side, scripts, keys), usage, new RedisBoard(side, scripts.board(), keys));
        RedisErrors.prepare();
        keeper.start();
    }

    /** Opens a store, and waits for one attempt to connect. */
    public static Backend open(Connector connector, StoreOptions options) {
        return open(connector, options, Script.Library.load(), InstantSource.system());
    }

    static Backend open(Connector connector, StoreOptions options, Script.Library scripts, InstantSource localClock) {
        MemoryBackend local = new MemoryBackend(localClock, options.memory(), new StoreHealth("redis"));
        return new RemoteBackend(
                options,
                local,
                (settler, learner) -> new RedisCounters(connector, options, scripts, local, settler, learner));
    }

    /**
     * Scripted requests go first, and of them the shared counters last, where a give-back harms
     * most.
     */
    @Override
    public List<PermitRequest[]> turns(PermitRequest[] permitRequests) {
        Batcher batcher = keeper.current();
        if (permitRequests.length == 1
                || batcher == null
                || (!batcher.calls.connection.slotted
                        && Stream.of(permitRequests).noneMatch(RedissonAlgorithm::decides))) {
            return List.<PermitRequest[]>of(permitRequests);
        }
        Map<Object, List<PermitRequest>> turns = new LinkedHashMap<>();
        Stream.of(permitRequests)
                .sorted(Comparator.comparing(RedissonAlgorithm::decides)
                        .thenComparing(asked -> asked.policy.shadow)
                        .thenComparing(asked -> asked.caller.equals(CallerId.GLOBAL)))
                .forEach(asked -> turns.computeIfAbsent(
                                RedissonAlgorithm.decides(asked) || batcher.calls.connection.slotted ? asked : "",
                                unused -> new ArrayList<>())
                        .add(asked));
        return turns.values().stream()
                .map(turn -> turn.toArray(PermitRequest[]::new))
                .toList();
    }

    @Override
    public CompletableFuture<PolicyResult[]> decide(PermitRequest[] turn, boolean spend, long holder) {
        if (RedissonAlgorithm.decides(turn[0])) {
            return runRedisson(
                    turn[0],
                    limiter -> limiter.decide(spend).thenApply(result -> {
                        learner.accept(result);
                        return new PolicyResult[] {result};
                    }));
        }
        return run(Operation.deciding(keys, turn, spend, holder));
    }

    @Override
    public CompletableFuture<?> apply(Change change) {
        Operation operation = Operation.of(keys, change);
        PermitRequest asked = operation.requests[0];
        if (!RedissonAlgorithm.decides(asked)) {
            return run(operation);
        }
        if (change instanceof Change.Settle settle) {
            return runRedisson(asked, limiter -> limiter.release(settle.charge()));
        }
        return runRedisson(
                asked,
                limiter -> change instanceof UnsentUsage unsent
                        ? limiter.add(unsent.permits(asked.rates[0]))
                        : limiter.reset());
    }

    @Override
    public boolean isUpFor(PermitRequest permitRequest) {
        Batcher batcher = keeper.current();
        return batcher != null && (health.isUp() || batcher.calls.outageFor(keys.stem(permitRequest)) == null);
    }

    @Override
    public Shared shared() {
        return shared;
    }

    private CompletableFuture<PolicyResult[]> run(Operation operation) {
        return keeper.unlessDown(operation.stem(), batcher -> {
            batcher.add(operation);
            return operation.results;
        });
    }

    private <T> CompletableFuture<T> runRedisson(
            PermitRequest asked, Function<RedissonAlgorithm.Limiter, CompletableFuture<T>> step) {
        String stem = keys.stem(asked);
        return side.runAside(stem, "the redisson algorithm", calls -> step.apply(redisson.limiter(calls, stem, asked)));
    }

    @Override
    public boolean mustNotBlock() {
        return RedisConnection.isNettyThread();
    }

    @Override
    public void replaceConnection() {
        keeper.distrust();
    }

    @Override
    public void close() {
        usage.close();
        keeper.close();
    }

    @Override
    public void requireSupportFor(PolicyDefinition policy) {
        if (policy.algorithm() == Algorithm.REDISSON && !RedissonVersions.KEEPS_USAGE) {
            throw new IllegalArgumentException("policy " + Text.quote(policy.name())
                    + " has algorithm=redisson, which needs Redisson 4.6 or later,"
                    + " and the application has an older one. Upgrade that, or write algorithm=sliding-window.");
        }
    }
}
