package dev.weir.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A remote store with what it needs around it. A decision tries the refusal cache, the store, and the fallback. */
@SuppressWarnings("FutureReturnValueIgnored") // Releasing a slot never fails.
public final class RemoteBackend implements Backend {

    private final StoreOptions options;
    private final Backend local;
    private final StoreHealth health;
    private final RefusalCache refusals;
    private final Fallback fallback;
    private final Leases leases;
    private final Backstop backstop;
    private final DegradedSummary summary;
    private final RemoteStore remote;
    private final Scheduler chores = new Scheduler("weir-store", MicroClock.SYSTEM);
    private final AtomicBoolean closed = new AtomicBoolean();

    /**
     * Opens the store.
     *
     * @param counters where the fallback counts; their health is this store's too
     * @param open is given what settles the remote store's charges, and what it must tell of each answer, in their
     *     order
     */
    public RemoteBackend(
            StoreOptions options,
            LocalCounters counters,
            BiFunction<Settler, Consumer<PolicyResult>, RemoteStore> open) {
        this.options = options;
        this.local = counters.backend();
        this.health = local.health();
        this.refusals = new RefusalCache(options.refusalCache());
        this.backstop =
                new Backstop(options.longestBacklog().plus(options.timeout().multipliedBy(2)));
        this.leases = new Leases(local.clock(), health.warnings, options.lease(), backstop);
        this.fallback = new Fallback(counters, leases.slots);
        this.summary = new DegradedSummary(health);

        this.remote = open.apply(this, fallback::learn);
        chores.every(() -> Duration.ofSeconds(1), this::everySecond);
        health.subscribe(failure -> {
            if (failure == null && !closed.get()) {
                chores.execute(this::sendUnsent);
                leases.renewSoon();
            }
        });
    }

    private void sendUnsent() {
        fallback.sendAllUnsent(remote, options.timeout().multipliedBy(2));
    }

    private void everySecond() {
        if (backstop.countSecond()) {
            remote.replaceConnection();
        }
        refusals.dropExpired();
        summary.countSecond();
        sendUnsent();
    }

    @Override
    public CompletableFuture<CallResult> decide(PermitRequest[] permitRequests, Intent intent) {
        if (closed.get()) {
            return failedFuture(new IllegalStateException("this limiter's store is closed"));
        }
        long askedNanos = System.nanoTime();
        CallResult repeated = intent == Intent.LOOK ? null : refusals.find(permitRequests, askedNanos);
        if (repeated != null) {
            return completedFuture(repeated);
        }
        int version = refusals.changes.version(permitRequests);
        boolean spend = intent == Intent.SPEND;
        boolean takesSlots = spend && Slots.areAskedBy(permitRequests);
        if (takesSlots) {
            leases.start(remote);
        }
        List<PermitRequest[]> turns = remote.turns(permitRequests);
        CompletableFuture<CallResult> decided = turns.size() == 1
                ? decideTurn(permitRequests, spend)
                : new Turns(turns, this::decideTurn).decide(permitRequests, spend);
        CompletableFuture<CallResult> told = backstop.guard(
                decided.thenApply(result -> {
                    if (!result.degraded() && !result.allowed() && intent != Intent.LOOK) {
                        refusals.remember(permitRequests, result, askedNanos, version);
                    }
                    return counted(result, intent);
                }),
                () -> counted(fallback.decide(permitRequests, spend, Slot.newHolder(), lost()), intent));
        if (takesSlots) {
            decided.thenAccept(
                    result -> told.whenComplete((given, failure) -> releaseUnless(result.equals(given), result)));
        }
        return told;
    }

    /**
     * An answer that comes after the backstop has given another is nobody's, and its slots would be renewed for ever.
     */
    private static void releaseUnless(boolean wasGiven, CallResult result) {
        if (!wasGiven) {
            result.slots().forEach(Slot::end);
        }
    }

    private CompletableFuture<CallResult> decideTurn(PermitRequest[] turn, boolean spend) {
        fallback.sendUnsentOf(turn, remote);
        boolean takesSlots = spend && Slots.areAskedBy(turn);
        long holder = takesSlots ? Slot.newHolder() : 0;
        return remote.decide(turn, spend, holder).handle((results, failure) -> {
            if (failure != null) {
                return decideWithout(turn, spend, holder, StoreFailure.of(failure));
            }
            if (takesSlots) {
                Arrays.setAll(results, i -> leases.slots.take(results[i], holder));
            }
            return CallResult.of(results, false);
        });
    }

    /** The store may have taken slots for a call whose reply was lost. If the call now runs, they are its own. */
    private CallResult decideWithout(PermitRequest[] turn, boolean spend, long holder, StoreFailure failure) {
        Set<PermitRequest> orphaned = Stream.of(turn)
                .filter(asked -> spend && failure.mayHaveRun && asked.takesSlot())
                .collect(Collectors.toCollection(HashSet::new));
        try {
            CallResult result = fallback.decide(turn, spend, holder, failure);
            result.slots().forEach(slot -> {
                orphaned.remove(slot.taker);
                leases.renewSoon();
            });
            return result;
        } finally {
            orphaned.forEach(asked -> leases.release(asked, holder));
        }
    }

    private static StoreFailure lost() {
        return new StoreFailure(StoreFailure.Kind.ONE_CALL, "a call was lost", true);
    }

    private CallResult counted(CallResult result, Intent intent) {
        if (result.degraded() && intent != Intent.LOOK) {
            health.degraded.increment();
        }
        return result;
    }

    @Override
    public CompletableFuture<?> settle(PolicyResult charge, Settlement settlement) {
        PermitRequest charged = charge.permitRequest;
        // A lost refund leaves a charge that lapses in time. It must not fail the request that earned it.
        return backstop.guard(
                change(charged.policy, charged.caller, () -> remote.settle(charge, settlement))
                        .handle((done, failure) -> {
                            if (failure != null && settlement.overrun() > 0) {
                                fallback.keepOverrun(charge, settlement.overrun(), StoreFailure.of(failure));
                            }
                            return true;
                        }),
                () -> true);
    }

    @Override
    public CompletableFuture<?> reset(CompiledPolicy policy, CallerId caller) {
        local.reset(policy, caller).join();
        return orUnavailable(change(policy, caller, () -> remote.reset(policy, caller)));
    }

    @Override
    public CompletableFuture<?> ban(CompiledPolicy policy, CallerId caller, long micros) {
        if (micros == 0) {
            local.ban(policy, caller, 0).join();
        }
        return orUnavailable(change(policy, caller, () -> remote.ban(policy, caller, micros)));
    }

    /**
     * Ends cached refusals before the change, for calls that do not wait for it, and after, for those that crossed it.
     */
    private CompletableFuture<?> change(CompiledPolicy policy, CallerId caller, Supplier<CompletableFuture<?>> step) {
        refusals.changes.note(policy, caller);
        return step.get().whenComplete((done, failure) -> refusals.changes.note(policy, caller));
    }

    @Override
    public CompletableFuture<Map<String, LiveOverride>> overrides() {
        return orUnavailable(remote.overrides());
    }

    @Override
    public CompletableFuture<?> override(String policyId, @Nullable LiveOverride override) {
        return orUnavailable(remote.override(policyId, override));
    }

    private <T> CompletableFuture<T> orUnavailable(CompletableFuture<T> step) {
        return backstop.guard(
                step.exceptionallyCompose(failure -> failedFuture(Fallback.unavailable(StoreFailure.of(failure)))),
                () -> {
                    throw Fallback.unavailable(lost());
                });
    }

    @Override
    public CallerOverrides callerOverrides() {
        return remote.callerOverrides();
    }

    @Override
    public UsageBook usage() {
        return remote.usage();
    }

    @Override
    public Board board() {
        return remote.board();
    }

    @Override
    public MicroClock clock() {
        return local.clock();
    }

    @Override
    public StoreHealth health() {
        return health;
    }

    @Override
    public boolean mustNotBlock() {
        return remote.mustNotBlock();
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            chores.stop();
            leases.close();
            sendUnsent();
            backstop.drain(options.timeout().multipliedBy(2));
            remote.close();
            backstop.drain(Duration.ZERO);
            local.close();
            summary.log();
        }
    }

    @Override
    public void requireSupportFor(PolicyDefinition policy) {
        remote.requireSupportFor(policy);
    }
}
