package dev.weir.memory.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.account.Account;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.UnsentUsage;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.LocalAccounts;
import dev.weir.internal.store.MemoryLimits;
import dev.weir.internal.store.Shared;
import dev.weir.internal.store.Slots;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Text;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The in-memory store. A decision locks its callers' accounts, reads the clock once, checks all and then charges. */
public final class MemoryBackend implements LocalAccounts {
    private final MicroClock clock;
    private final MemoryLimits limits;
    private final MemoryBudget budget;
    private final StoreHealth health;
    private final Map<String, AccountTable> tables = new ConcurrentHashMap<>();

    private final Sweeper sweeper;
    private final Slots slots;
    private final Shared shared;

    public MemoryBackend(InstantSource source, MemoryLimits limits, StoreHealth health) {
        this.clock = new MicroClock(source);
        this.limits = limits;
        MemoryUsage usage = new MemoryUsage(clock, limits.bytesOfUsage(), health.warnings);
        this.budget = new MemoryBudget(limits.bytes(), tables.values(), usage::bytes, clock);
        this.health = health;
        this.sweeper = new Sweeper(tables, clock);
        this.shared = new Shared(new MemoryOverrides(clock), usage, new MemoryBoard(clock));
        this.slots = new Slots(clock, health.warnings, slot -> completedFuture(true));
    }

    AccountTable table(CompiledPolicy policy) {
        AccountTable table = tables.get(policy.id);
        return table != null
                ? table
                : tables.computeIfAbsent(
                        policy.id,
                        id -> new AccountTable(limits.callersOfPolicy(), clock, count -> reportDropped(policy, count)));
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

    @Override
    public void addWithoutWaiting(PermitRequest permitRequest) {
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

    @Override
    public Stream<Account> accounts() {
        return tables.values().stream().flatMap(AccountTable::accounts);
    }

    @Override
    public void withAccount(PermitRequest permitRequest, ObjLongConsumer<Account> change) {
        for (Account account; (account = table(permitRequest.policy).find(permitRequest.caller)) != null; ) {
            synchronized (account) {
                if (!account.evicted) {
                    change.accept(account, clock.now());
                    return;
                }
            }
        }
    }

    @Override
    public <T> T withAccounts(PermitRequest[] permitRequests, boolean add, Step<T> step) {
        while (true) {
            Account[] accounts = new Account[permitRequests.length];
            for (int i = 0; i < accounts.length; i++) {
                accounts[i] = account(permitRequests[i], add);
            }
            T result = accounts.length == 0
                    ? step.run(accounts, 0)
                    : lockAndRun(inLockOrder(accounts, permitRequests), 0, accounts, step);
            if (result != null) {
                return result;
            }
        }
    }

    /** All decisions lock in the order of their policies' ids, so that no two hold what the other needs. */
    private static Account[] inLockOrder(Account[] accounts, PermitRequest[] permitRequests) {
        if (accounts.length == 1) {
            return accounts;
        }
        Account[] ordered = new Account[accounts.length];
        for (int i = 0; i < accounts.length; i++) {
            int place = 0;
            for (int other = 0; other < accounts.length; other++) {
                int order = permitRequests[other].policy.id.compareTo(permitRequests[i].policy.id);
                place += order < 0 || (order == 0 && other < i) ? 1 : 0;
            }
            ordered[place] = accounts[i];
        }
        return ordered;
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
                ? slots.decide(permitRequests, spend, 0, this::decideRates)
                : decideRates(permitRequests, spend);
        for (int i = 0; spend && i < result.policyResults.length; i++) {
            giveNotices(result.policyResults[i]);
        }
        return completedFuture(result);
    }

    /** The fallback never gets here: notices are its remote store's to give. */
    private void giveNotices(PolicyResult result) {
        if (result.permitRequest.policy.notices.areWanted) {
            withAccount(
                    result.permitRequest, (account, now) -> account.giveNotices(result, now, PolicyResult::giveNotice));
        }
    }

    private CallResult decideRates(PermitRequest[] permitRequests, boolean spend) {
        return CallResult.of(
                withAccounts(
                        permitRequests,
                        spend,
                        (accounts, now) -> Account.decide(accounts, permitRequests, spend, now, this)),
                false);
    }

    @Override
    public CompletableFuture<?> apply(Change change) {
        PermitRequest[] caller = {change.caller()};
        if (change instanceof Change.Settle settle) {
            boolean charges = settle.settlement().overrun() > 0;
            withAccounts(caller, charges, (accounts, now) -> {
                accounts[0].settle(settle.charge(), settle.settlement(), now);
                if (charges) {
                    accounts[0].giveNotices(accounts[0].look(caller[0], now), now, PolicyResult::giveNotice);
                }
                return true;
            });
        } else if (change instanceof Change.Ban ban) {
            withAccounts(caller, ban.micros() > 0, (accounts, now) -> {
                accounts[0].ban(now, ban.micros());
                return true;
            });
        } else if (change instanceof UnsentUsage usage) {
            withAccounts(caller, true, (accounts, now) -> {
                accounts[0].addUnsent(usage, now);
                return true;
            });
        } else if (change instanceof Change.Reset) {
            table(caller[0].policy).forget(caller[0].caller);
        }
        return completedFuture(true);
    }

    /** Forgets every caller's usage and ban, between two of an application's tests. */
    public void resetAll() {
        tables.clear();
    }

    @Override
    public Shared shared() {
        return shared;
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
