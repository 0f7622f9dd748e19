package dev.weir.redis.internal;

import dev.weir.Algorithm;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.CallerOverrides;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RemoteBackend;
import dev.weir.internal.store.RemoteStore;
import dev.weir.internal.store.Settlement;
import dev.weir.internal.store.Settler;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.store.UnsentUsage;
import dev.weir.internal.store.UsageBook;
import dev.weir.internal.support.Text;
import dev.weir.memory.internal.FallbackCounters;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counters in Redis: turns what a store is asked into operations, for whichever connection is current. */
public final class RedisCounters implements RemoteStore {

    private final RedisKeys keys;
    private final StoreHealth health;
    private final Consumer<PolicyResult> learner;
    private final ConnectionKeeper keeper;
    private final RedissonAlgorithm redisson;
    private final SharedOverrides overrides;
    private final RedisUsage usage;
    private final RedisBoard board;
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
        this.overrides = new SharedOverrides(side, scripts, keys);
        this.usage = new RedisUsage(side, scripts.usage(), keys, options, local);
        this.board = new RedisBoard(side, scripts.board(), keys);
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
                new FallbackCounters(local),
                (settler, learner) -> new RedisCounters(connector, options, scripts, local, settler, learner));
    }

    /**
     * Scripted requests go first, a hash slot at a time, and of them the shared counters last, where a give-back harms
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
                                RedissonAlgorithm.decides(asked)
                                        ? asked
                                        : batcher.calls.connection.hashSlotOf(keys.stem(asked)),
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
        List<Operation.Part> parts = new ArrayList<>(turn.length);
        for (PermitRequest asked : turn) {
            parts.add(part(
                    asked,
                    (asked.policy.shadow ? Operation.SHADOW : 0)
                            | (asked.needed > asked.cost ? Operation.NEEDS_ONE : 0)
                            | (asked.takesSlot() ? Operation.SLOTS : 0)
                            | (spend ? noticesOf(asked) : 0),
                    asked.mayBan ? asked.policy.banMicros : 0,
                    List.of()));
        }
        return run(new Operation(spend ? Operation.Kind.SPEND : Operation.Kind.LOOK, parts, holder));
    }

    @Override
    public CompletableFuture<?> settle(PolicyResult charge, Settlement settlement) {
        if (RedissonAlgorithm.decides(charge.permitRequest)) {
            return runRedisson(charge.permitRequest, limiter -> limiter.release(charge));
        }
        List<Long> figures = new ArrayList<>(List.of(settlement.givenBack(), settlement.overrun()));
        Stream.concat(
                        Stream.of(charge.openReceipt),
                        Stream.of(charge.rateResults).map(rate -> settlement.receiptFor(charge, rate)))
                .forEach(receipt ->
                        Collections.addAll(figures, receipt.generation(), receipt.mark(), receipt.drained()));
        return run(
                Operation.Kind.SETTLE,
                part(
                        charge.permitRequest,
                        (settlement.closes() ? Operation.CLOSE : 0) | noticesOf(charge.permitRequest),
                        0,
                        figures));
    }

    @Override
    public CompletableFuture<?> release(PermitRequest taker, long holder) {
        return run(new Operation(Operation.Kind.RELEASE, List.of(slotsOf(taker, List.of())), holder));
    }

    @Override
    public CompletableFuture<?> renew(PermitRequest taker, Map<Long, Long> leases) {
        List<Long> figures = new ArrayList<>(List.of((long) leases.size()));
        leases.forEach((holder, micros) -> Collections.addAll(figures, holder, micros));
        return run(Operation.Kind.RENEW, slotsOf(taker, figures));
    }

    private Operation.Part slotsOf(PermitRequest taker, List<Long> figures) {
        return part(taker.withRates(new CompiledRate[0]), Operation.SLOTS, 0, figures);
    }

    @Override
    public CompletableFuture<?> add(UnsentUsage unsent) {
        PermitRequest asked =
                unsent.caller().withCost(0).withRates(unsent.charges().keySet().toArray(CompiledRate[]::new));
        if (RedissonAlgorithm.decides(asked)) {
            return runRedisson(asked, limiter -> limiter.add(unsent.permits(asked.rates[0])));
        }
        List<Long> figures = new ArrayList<>();
        for (List<UnsentUsage.Charge> charges : unsent.charges().values()) {
            figures.add((long) charges.size());
            charges.forEach(charge -> Collections.addAll(figures, charge.permits(), charge.lifetimeMicros()));
        }
        return run(Operation.Kind.ADD_UNSENT, part(asked, noticesOf(asked), unsent.banMicros(), figures));
    }

    @Override
    public boolean isUpFor(PermitRequest permitRequest) {
        Batcher batcher = keeper.current();
        return batcher != null && (health.isUp() || batcher.calls.outageFor(keys.stem(permitRequest)) == null);
    }

    @Override
    public CompletableFuture<?> reset(CompiledPolicy policy, CallerId caller) {
        PermitRequest all = PermitRequest.forAllPlans(policy, caller);
        return RedissonAlgorithm.decides(all)
                ? runRedisson(all, RedissonAlgorithm.Limiter::reset)
                : run(Operation.Kind.RESET, part(all, noticesOf(all), 0, List.of()));
    }

    @Override
    public CompletableFuture<?> ban(CompiledPolicy policy, CallerId caller, long micros) {
        return run(Operation.Kind.BAN, part(PermitRequest.forAllPlans(policy, caller), 0, micros, List.of()));
    }

    @Override
    public CompletableFuture<Map<String, LiveOverride>> overrides() {
        return overrides.ofPolicies();
    }

    @Override
    public CompletableFuture<?> override(String policyId, @Nullable LiveOverride override) {
        return overrides.overridePolicy(policyId, override);
    }

    @Override
    public CallerOverrides callerOverrides() {
        return overrides;
    }

    @Override
    public UsageBook usage() {
        return usage;
    }

    @Override
    public Board board() {
        return board;
    }

    private static int noticesOf(PermitRequest asked) {
        return asked.policy.notices.percents.isEmpty() ? 0 : Operation.NOTICES;
    }

    private Operation.Part part(PermitRequest asked, int flags, long banMicros, List<Long> figures) {
        return new Operation.Part(asked, keys.stem(asked), flags, banMicros, figures);
    }

    private CompletableFuture<PolicyResult[]> run(Operation.Kind kind, Operation.Part part) {
        return run(new Operation(kind, List.of(part), 0));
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
