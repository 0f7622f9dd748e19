package dev.weir.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.Backend;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Errors;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import dev.weir.internal.usage.UsageBook;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Puts requests for permits to a store, and reports what it decided. The Java API, the filter and the interceptor all
 * end here. Every answer is a future: the blocking methods wait for it and report on their own thread, and
 * {@link #decideAsync} reports on a thread of {@link Callbacks}.
 */
public final class Engine {
    public final Settlements settlements;
    public final UsageBook usage;

    /** Told when a thread begins to wait for permits. What it returns is told when the wait ends. */
    public volatile Supplier<Runnable> onWait = () -> () -> {};

    private final Backend backend;
    private final Callbacks callbacks = new Callbacks();
    private final Reporter reporter;
    private final AtomicBoolean isReportingNotices = new AtomicBoolean();
    private final WaitingRoom waitingRoom;
    private final Map<String, Map<CallerId, LiveOverride>> callerOverrides = new HashMap<>();
    private volatile Installed installed = new Installed(List.of(), Map.of());

    /** {@code byName} has each policy under its name and under its id. */
    private record Installed(List<CompiledPolicy> all, Map<String, CompiledPolicy> byName) {}

    public Engine(Backend backend, List<RateLimitListener> listeners) {
        this(backend, backend.shared().usage(), listeners);
    }

    /** For usage by day that is kept apart from the counters. */
    public Engine(Backend backend, UsageBook usage, List<RateLimitListener> listeners) {
        this.usage = usage;
        this.backend = backend;
        this.reporter = new Reporter(listeners);
        this.waitingRoom = new WaitingRoom(backend, this::undo);
        this.settlements = new Settlements(backend, waitingRoom, reporter, callbacks);
        if (!listeners.isEmpty()) {
            backend.health().subscribe(failure -> callbacks.executeInOrder(() -> reporter.reportStore(failure)));
        }
    }

    /** Runs the application's code that follows a store's answer. */
    public Executor callbacks() {
        return callbacks;
    }

    public void requireSoundConnection() {
        if (policies().stream().anyMatch(policy -> !policy.off)) {
            backend.health().requireSoundConnection();
        }
    }

    /** Replaces the policies, keeping their usage and metrics. */
    public synchronized void install(Collection<PolicyDefinition> definitions) {
        List<CompiledPolicy> all = new ArrayList<>();
        Map<String, CompiledPolicy> byName = new HashMap<>();
        for (PolicyDefinition definition : definitions) {
            CompiledPolicy before = installed.byName.get(definition.id());
            CompiledPolicy policy = before != null && before.definition.equals(definition)
                    ? before
                    : new CompiledPolicy(definition, before == null ? new PolicyMetrics() : before.metrics, warnings());
            if (byName.put(policy.id, policy) != null) {
                throw new IllegalArgumentException("two policies are named " + Text.quote(policy.name())
                        + "; names are compared ignoring case and punctuation");
            }
            byName.put(policy.name(), policy);
            all.add(policy);
            policy.callerOverrides = callerOverrides.getOrDefault(policy.id, Map.of());
            if (!policy.off) {
                Errors.throwIfAny(definition.errors());
                backend.requireSupportFor(definition);
            }
        }
        all.stream().filter(policy -> policy.keepsUsage && !policy.off).forEach(usage::open);
        installed = new Installed(List.copyOf(all), byName);
    }

    /** An empty value reverts one. With {@code areAll}, the others are reverted too. */
    public synchronized void overrideCallers(Map<PolicyCaller, Optional<LiveOverride>> changed, boolean areAll) {
        if (areAll) {
            callerOverrides.clear();
        }
        changed.forEach((whose, override) ->
                callerOverridesOf(whose.policyId()).compute(whose.caller(), (same, before) -> override.orElse(null)));
        policies().forEach(policy -> policy.callerOverrides = callerOverrides.getOrDefault(policy.id, Map.of()));
    }

    private Map<CallerId, LiveOverride> callerOverridesOf(String policyId) {
        return callerOverrides.computeIfAbsent(policyId, unused -> new ConcurrentHashMap<>());
    }

    public List<CompiledPolicy> policies() {
        return installed.all;
    }

    public CompiledPolicy policy(String name) {
        Map<String, CompiledPolicy> byName = installed.byName;
        CompiledPolicy policy = byName.get(name);
        policy = policy != null ? policy : byName.get(Text.canonical(name));
        if (policy == null) {
            throw new IllegalArgumentException("there is no policy " + Text.quote(name)
                    + Text.suggestion(
                            name, policies().stream().map(CompiledPolicy::name).toList()));
        }
        return policy;
    }

    public boolean hasListeners() {
        return reporter.hasListeners();
    }

    public Backend backend() {
        return backend;
    }

    public Warnings warnings() {
        return backend.health().warnings;
    }

    /** There is room for one observer. */
    public void observe(Observer observer) {
        reporter.observer = observer;
    }

    /** Decides at once. The requests are of different policies, none of which is off. */
    public CallResult decide(PermitRequest... permitRequests) {
        CompletableFuture<CallResult> decided = backend.decide(permitRequests, Backend.Intent.SPEND);
        if (!decided.isDone() && backend.mustNotBlock()) {
            warnings()
                    .add(
                            "a limited call blocks a thread of Netty's while Redis answers. If that is the event loop of the"
                                    + " Redisson client that Weir uses, the reply cannot come and the call is decided without Redis. Use"
                                    + " acquireAsync there, or another thread.");
        }
        return report(permitRequests, decided);
    }

    /** Decides, waiting for the permits. {@code patience} gives each policy's longest wait. */
    public CallResult await(PermitRequest[] permitRequests, Function<CompiledPolicy, Duration> patience)
            throws InterruptedException {
        return await(
                permitRequests, waitingRoom.decide(permitRequests, patience, Waiter.Kind.BLOCKING), Long.MAX_VALUE);
    }

    private CallResult await(PermitRequest[] permitRequests, CompletableFuture<CallResult> decided, long longestMicros)
            throws InterruptedException {
        Runnable endOfWait = decided.isDone() ? () -> {} : onWait.get();
        try {
            decided.get(longestMicros, TimeUnit.MICROSECONDS);
        } catch (TimeoutException e) {
            if (decided.cancel(false)) {
                return decide(permitRequests);
            }
        } catch (InterruptedException e) {
            if (decided.cancel(false)) {
                throw e;
            }
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            // Counted and thrown below.
        } finally {
            endOfWait.run();
        }
        return report(permitRequests, decided);
    }

    /**
     * Decides for a request thread. It waits if {@code max-wait} says so, or if the call fits once the open charges are
     * refunded. An interrupt ends only the wait.
     */
    public CallResult admit(PermitRequest[] permitRequests) {
        long longestMicros = 0;
        for (PermitRequest permitRequest : permitRequests) {
            if (!maxWait(permitRequest.policy).isZero()) {
                longestMicros = Long.MAX_VALUE;
            } else if (permitRequest.policy.expectsRefunds) {
                // Nobody asked for this wait, so it ends by the real time too, where a test's clock stands still.
                longestMicros = Math.max(longestMicros, Waiter.REFUND_PATIENCE_MICROS);
            }
        }
        if (longestMicros > 0 && !Thread.currentThread().isInterrupted()) {
            try {
                return await(
                        permitRequests,
                        waitingRoom.decide(permitRequests, Engine::maxWait, Waiter.Kind.REQUEST),
                        longestMicros);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return decide(permitRequests);
    }

    private static Duration maxWait(CompiledPolicy policy) {
        return requireNonNullElse(policy.definition.maxWait(), Duration.ZERO);
    }

    /** Decides as {@link #admit} does, and holds no thread. Without {@code mayWait}, as {@link #decide} does. */
    public CompletableFuture<CallResult> admitAsync(PermitRequest[] permitRequests, boolean mayWait) {
        CompletableFuture<CallResult> decided = waitingRoom.decide(
                permitRequests,
                mayWait ? Engine::maxWait : policy -> Duration.ZERO,
                mayWait ? Waiter.Kind.ASYNC_REQUEST : Waiter.Kind.ASYNC);
        // A listener may block. Nothing else here does, and the adapter goes back to its own thread next.
        return reported(permitRequests, decided, hasListeners() ? callbacks : Runnable::run, result -> result);
    }

    /** Whether one of these policies can make a request wait. */
    public static boolean mayWait(PermitRequest[] permitRequests) {
        for (PermitRequest asked : permitRequests) {
            if (asked.policy.expectsRefunds || !maxWait(asked.policy).isZero()) {
                return true;
            }
        }
        return false;
    }

    /** Holds no thread. If the caller completes or cancels the future first, nothing stays spent. */
    public CompletableFuture<Decision> decideAsync(PermitRequest permitRequest, Duration maxWait) {
        PermitRequest[] permitRequests = {permitRequest};
        CompletableFuture<CallResult> decided =
                waitingRoom.decide(permitRequests, policy -> maxWait, Waiter.Kind.ASYNC);
        return reported(permitRequests, decided, decided.isDone() ? Runnable::run : callbacks, result -> result);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in the future that is returned.
    private <T> CompletableFuture<T> reported(
            PermitRequest[] permitRequests,
            CompletableFuture<CallResult> decided,
            Executor reporting,
            Function<CallResult, T> asTold) {
        CompletableFuture<T> told = new CompletableFuture<>();
        decided.whenCompleteAsync(
                (result, failure) -> {
                    told.completeAsync(() -> asTold.apply(report(permitRequests, decided)), Runnable::run);
                    if (failure == null && (told.isCompletedExceptionally() || !result.equals(told.join()))) {
                        undo(result);
                    }
                },
                reporting);
        told.whenComplete((decision, failure) -> decided.cancel(false));
        return told;
    }

    private CallResult report(PermitRequest[] permitRequests, CompletableFuture<CallResult> decided) {
        try {
            return reporter.report(billed(Futures.join(decided)));
        } catch (RateLimiterUnavailableException e) {
            reporter.reportUnavailable(permitRequests);
            throw e;
        }
    }

    /** A refund or a true cost changes the day on which the call was admitted, however late it comes. */
    private CallResult billed(CallResult result) {
        for (PolicyResult policyResult : result.policyResults) {
            PermitRequest asked = policyResult.permitRequest;
            if (asked.policy.keepsUsage && result.allowed()) {
                LocalDate day = asked.policy.today(backend.clock());
                policyResult.billTo(permits -> usage.add(asked.policy, day, asked.caller, permits));
            }
        }
        return result;
    }

    /**
     * Notices that fell due when unsent usage reached the store have no call to bring them. A listener may block, so it
     * is not told on the thread that asks, which has the node's other chores to do.
     */
    public void reportNotices() {
        if (policies().stream().anyMatch(policy -> !policy.notices.due.isEmpty())
                && isReportingNotices.compareAndSet(false, true)) {
            callbacks.execute(() -> {
                try {
                    policies().forEach(reporter::reportNotices);
                } finally {
                    isReportingNotices.set(false);
                }
            });
        }
    }

    public CallResult peek(PermitRequest permitRequest) {
        return Futures.join(backend.decide(new PermitRequest[] {permitRequest.withoutBan()}, Backend.Intent.LOOK));
    }

    /** For a grant that came after its caller had gone. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to wait for it.
    private void undo(CallResult result) {
        settlements.refund(result);
    }

    public void reset(CompiledPolicy policy, CallerId caller) {
        LiveOverride override = policy.overrideOf(caller);
        if (override != null) {
            policy.ownRates.learnPeriods(override.rate());
        }
        Futures.join(backend.apply(new Change.Reset(PermitRequest.forAllPlans(policy, caller)))
                .whenComplete((done, failure) -> waitingRoom.wake(policy, caller)));
        reporter.observer.banned(policy, caller, 0);
    }

    public void ban(CompiledPolicy policy, CallerId caller, Duration length) {
        if (policy.definition.algorithm() == Algorithm.REDISSON) {
            throw new IllegalArgumentException("the redisson algorithm takes no bans");
        }
        long micros = Durations.micros(Bounds.span("a ban", length));
        Futures.join(backend.apply(new Change.Ban(PermitRequest.forAllPlans(policy, caller), micros))
                .whenComplete((done, failure) -> waitingRoom.wake(policy, caller)));
        reporter.observer.banned(policy, caller, micros);
        if (!length.isZero()) {
            reporter.reportBan(policy, caller, length);
        }
    }

    /**
     * Refuses a caller on every node for at least so long. If the store is down it holds on this node, so it never
     * fails.
     */
    public CompletableFuture<?> pause(CompiledPolicy policy, CallerId caller, Duration length) {
        long micros = Durations.micros(length);
        policy.metrics.pauses.increment();
        reporter.observer.banned(policy, caller, micros);
        return backend.apply(UnsentUsage.banOfAtLeast(PermitRequest.forAllPlans(policy, caller), micros))
                .handle((done, failure) -> true);
    }

    /** Refuses the calls that wait, has {@code closeStore} run, and ends the engine's threads. */
    public void close(Runnable closeStore) {
        waitingRoom.dismissAll();
        closeStore.run();
        callbacks.stop();
    }
}
