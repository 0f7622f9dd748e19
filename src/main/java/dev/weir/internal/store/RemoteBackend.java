package dev.weir.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settler;
import dev.weir.internal.account.Slot;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A remote store with what it needs around it. A decision tries the refusal cache, the store, and the fallback. */
@SuppressWarnings("FutureReturnValueIgnored") // Releasing a slot never fails.
public final class RemoteBackend implements Backend {

    private final StoreOptions options;
    private final Backend local;
    private final StoreHealth health;
    private final RefusalCache refusals;
    private final Fallback fallback;
    private final LateRefunds lateRefunds;
    private final Leases leases;
    private final Backstop backstop;
    private final DegradedSummary summary;
    private final RemoteStore remote;
    private final Scheduler chores = new Scheduler("weir-store", MicroClock.SYSTEM);
    private final AtomicBoolean closed = new AtomicBoolean();

    /**
     * Opens the store.
     *
     * @param local where the fallback counts; its health is this store's too
     * @param open is given what settles the remote store's charges, and what it must tell of each answer, in their
     *     order
     */
    public RemoteBackend(
            StoreOptions options, LocalAccounts local, BiFunction<Settler, Consumer<PolicyResult>, RemoteStore> open) {
        this.options = options;
        this.local = local;
        this.health = local.health();
        this.refusals = new RefusalCache(options.refusalCache());
        this.backstop =
                new Backstop(options.longestBacklog().plus(options.timeout().multipliedBy(2)));
        this.leases = new Leases(local.clock(), health.warnings, options.lease(), backstop);
        this.lateRefunds = new LateRefunds(local.clock(), this::send, this::lookInStore);
        this.fallback = new Fallback(local, leases.slots, lateRefunds);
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
        Duration patience = options.timeout().multipliedBy(2);
        fallback.sendAllUnsent(remote, patience);
        Futures.await(lateRefunds.retry(), patience);
    }

    private CompletableFuture<PolicyResult[]> lookInStore(PermitRequest caller) {
        PermitRequest[] asked = {caller.withoutBan().withoutSlot()};
        fallback.sendUnsentOf(asked, remote);
        return backstop.guard(remote.decide(asked, false, 0), () -> {
            throw lost();
        });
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
    public CompletableFuture<?> apply(Change change) {
        if (change instanceof Change.Reset
                || change instanceof UnsentUsage
                || (change instanceof Change.Ban ban && ban.micros() == 0)) {
            local.apply(change).join();
        }
        return send(change).handle((done, failure) -> failure == null || giveUp(change, StoreFailure.of(failure)));
    }

    /**
     * Cached refusals end before the change, for calls that do not wait for it, and after, for those that crossed it.
     */
    private CompletableFuture<?> send(Change change) {
        PermitRequest asked = change.caller();
        refusals.changes.note(asked.policy, asked.caller);
        return backstop.guard(
                remote.apply(change).whenComplete((done, failure) -> refusals.changes.note(asked.policy, asked.caller)),
                () -> {
                    throw lost();
                });
    }

    /** A settlement must not fail the request that earned it. */
    private boolean giveUp(Change change, StoreFailure failure) {
        if (!(change instanceof Change.Settle settle)) {
            throw Fallback.unavailable(failure);
        }
        fallback.keep(settle, failure);
        return true;
    }

    @Override
    public Shared shared() {
        return remote.shared();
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
