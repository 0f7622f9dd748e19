package dev.weir.memory.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.CallerOverrides;
import dev.weir.internal.store.MemoryLimits;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.Settlement;
import dev.weir.internal.store.Settler;
import dev.weir.internal.store.Slots;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.UsageBook;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Text;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The in-memory store. A decision locks its callers' accounts, reads the clock once, checks all and then charges. */
public final class MemoryBackend implements Backend {
    private final MicroClock clock;
    private final MemoryLimits limits;
    private final MemoryBudget budget;
    private final StoreHealth health;
    private final Map<String, AccountTable> tables = new ConcurrentHashMap<>();
    private final AtomicInteger lockOrders = new AtomicInteger();
    private final Map<String, LiveOverride> overrides = new ConcurrentHashMap<>();
    private final Sweeper sweeper;
    private final Slots slots;
    private final CallerOverrides callerOverrides;
    private final UsageBook usage;
    private final Board board;

    /** What is done to some accounts while they are locked. */
    interface Step<T> {
        T run(Account[] accounts, long now);
    }

    public MemoryBackend(InstantSource source, MemoryLimits limits, StoreHealth health) {
        this.clock = new MicroClock(source);
        this.limits = limits;
        this.budget = new MemoryBudget(limits.bytes(), tables.values(), clock);
        this.health = health;
        this.sweeper = new Sweeper(tables, clock);
        this.callerOverrides = new MemoryOverrides(clock);
        this.board = new MemoryBoard(clock);
        this.usage = new MemoryUsage(clock, limits.callersOfList(), health.warnings);
        this.slots = new Slots(clock, health.warnings, slot -> completedFuture(true));
    }

    AccountTable table(CompiledPolicy policy) {
        AccountTable table = tables.get(policy.id);
        return table != null
                ? table
                : tables.computeIfAbsent(
                        policy.id,
                        id -> new AccountTable(
                                lockOrders.getAndIncrement(),
                                limits.callersOfPolicy(),
                                clock,
                                count -> reportDropped(policy, count)));
    }

    private void reportDropped(CompiledPolicy policy, int callers) {
        health.droppedCallers.add(callers);
        health.warnings.add(
                policy.id + " dropped",
                () -> "policy " + Text.quote(policy.name())
                        + " has more callers with usage than this node has room for, so that of"
                        + " the least used is being dropped and they start afresh. Raise " + limits.settingsToRaise()
                        + ".");
    }

    private Account account(PermitRequest permitRequest, boolean add) {
        AccountTable table = table(permitRequest.policy);
        Account known = table.find(permitRequest.caller);
        if (known != null || !add) {
            return known != null ? known : table.blank();
        }
        if (budget.isSpent()) {
            budget.makeRoom();
        }
        lookAfter(table);
        return table.add(permitRequest.caller);
    }

    /** Adds a caller without holding this thread up for the eviction of a large table, which the sweeper then does. */
    void addWithoutWaiting(PermitRequest permitRequest) {
        AccountTable table = table(permitRequest.policy);
        if (limits.callersOfPolicy() <= Sweeper.LARGE) {
            account(permitRequest, true);
        } else if (table.find(permitRequest.caller) == null) {
            if (!budget.isSpent() && table.addIfRoom(permitRequest.caller)) {
                sweeper.makeRoom(table::makeRoomAhead);
            }
            lookAfter(table);
        }
    }

    private void lookAfter(AccountTable grown) {
        sweeper.startIfLarge(grown);
        if (budget.wantsRoomAhead()) {
            sweeper.makeRoom(budget::makeRoom);
        }
    }

    Stream<Account> accounts() {
        return tables.values().stream().flatMap(AccountTable::accounts);
    }

    /** Changes a caller's account, if it has one. */
    void withAccount(PermitRequest permitRequest, ObjLongConsumer<Account> change) {
        for (Account account; (account = table(permitRequest.policy).find(permitRequest.caller)) != null; ) {
            synchronized (account) {
                if (!account.evicted) {
                    change.accept(account, clock.now());
                    return;
                }
            }
        }
    }

    /** Runs a step on the requests' accounts. With {@code add}, those that are new join their tables. */
    <T> T withAccounts(PermitRequest[] permitRequests, boolean add, Step<T> step) {
        while (true) {
            Account[] accounts = new Account[permitRequests.length];
            boolean inOrder = true;
            for (int i = 0; i < accounts.length; i++) {
                accounts[i] = account(permitRequests[i], add);
                inOrder &= i == 0 || accounts[i - 1].lockOrder < accounts[i].lockOrder;
            }
            // All decisions lock in the same order, so that no two hold what the other needs.
            Account[] ordered = inOrder ? accounts : accounts.clone();
            if (!inOrder) {
                Arrays.sort(ordered, Comparator.comparingInt(account -> account.lockOrder));
            }
            T result = accounts.length == 0 ? step.run(accounts, 0) : lockAndRun(ordered, 0, accounts, step);
            if (result != null) {
                return result;
            }
        }
    }

    /** Returns null, having done nothing, if an account was evicted between being found and being locked. */
    private <T> @Nullable T lockAndRun(Account[] ordered, int next, Account[] accounts, Step<T> step) {
        synchronized (ordered[next]) {
            if (ordered[next].evicted) {
                return null;
            }
            return next == ordered.length - 1
                    ? step.run(accounts, clock.now())
                    : lockAndRun(ordered, next + 1, accounts, step);
        }
    }

    @Override
    public CompletableFuture<CallResult> decide(PermitRequest[] permitRequests, Intent intent) {
        boolean spend = intent == Intent.SPEND;
        CallResult result = Slots.areAskedBy(permitRequests)
                ? slots.decide(permitRequests, spend, 0, (some, spendSome) -> decide(some, spendSome, false, this))
                : decide(permitRequests, spend, false, this);
        for (int i = 0; spend && i < result.policyResults.length; i++) {
            giveNotices(result.policyResults[i]);
        }
        return completedFuture(result);
    }

    /** The fallback never gets here: notices are its remote store's to give. */
    private void giveNotices(PolicyResult result) {
        if (!result.permitRequest.policy.notices.percents.isEmpty()) {
            withAccount(result.permitRequest, (account, now) -> account.giveNotices(result, now));
        }
    }

    /** {@code unsent} is whether a remote store must later be told of the charges. */
    CallResult decide(PermitRequest[] permitRequests, boolean spend, boolean unsent, Settler settler) {
        return withAccounts(permitRequests, spend, (accounts, now) -> {
            boolean admitted = spend;
            for (int i = 0; i < accounts.length; i++) {
                admitted &= permitRequests[i].policy.shadow || accounts[i].fits(permitRequests[i], now);
            }
            PolicyResult[] results = new PolicyResult[accounts.length];
            for (int i = 0; i < accounts.length; i++) {
                PermitRequest asked = permitRequests[i];
                if (admitted && (!asked.policy.shadow || accounts[i].fits(asked, now))) {
                    results[i] = accounts[i].charge(asked, now, unsent, settler);
                } else {
                    results[i] = spend ? accounts[i].refuse(asked, now, unsent) : accounts[i].look(asked, now);
                }
            }
            return CallResult.of(results, false);
        });
    }

    @Override
    public CompletableFuture<?> settle(PolicyResult charge, Settlement settlement) {
        settle(charge, settlement, false);
        if (settlement.overrun() > 0) {
            giveNotices(decide(new PermitRequest[] {charge.permitRequest}, false, false, this).policyResults[0]);
        }
        return completedFuture(true);
    }

    void settle(PolicyResult charge, Settlement settlement, boolean unsent) {
        withAccounts(new PermitRequest[] {charge.permitRequest}, settlement.overrun() > 0, (accounts, now) -> {
            accounts[0].settle(charge, settlement, unsent, now);
            return true;
        });
    }

    @Override
    public CompletableFuture<?> reset(CompiledPolicy policy, CallerId caller) {
        table(policy).forget(caller);
        return completedFuture(true);
    }

    /** Forgets every caller's usage and ban, between two of an application's tests. */
    public void resetAll() {
        tables.clear();
    }

    @Override
    public CompletableFuture<?> ban(CompiledPolicy policy, CallerId caller, long micros) {
        return withAccounts(
                new PermitRequest[] {PermitRequest.forAllPlans(policy, caller)}, micros > 0, (accounts, now) -> {
                    accounts[0].ban(now, micros);
                    return completedFuture(true);
                });
    }

    @Override
    public CompletableFuture<Map<String, LiveOverride>> overrides() {
        long nowMillis = clock.date(clock.now()) / 1000;
        overrides.values().removeIf(override -> override.hasEnded(nowMillis));
        return completedFuture(Map.copyOf(overrides));
    }

    @Override
    public CompletableFuture<?> override(String policyId, @Nullable LiveOverride override) {
        overrides.compute(policyId, (id, before) -> override);
        return completedFuture(true);
    }

    @Override
    public CallerOverrides callerOverrides() {
        return callerOverrides;
    }

    @Override
    public UsageBook usage() {
        return usage;
    }

    @Override
    public Board board() {
        return board;
    }

    @Override
    public MicroClock clock() {
        return clock;
    }

    @Override
    public StoreHealth health() {
        return health;
    }

    @Override
    public void close() {
        sweeper.stop();
        slots.close();
    }
}
