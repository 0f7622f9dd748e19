package dev.weir.memory.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.MicroClock;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The in-memory store. A decision locks its callers' accounts, reads the clock once, checks all and then charges. */
public final class MemoryBackend implements Backend {
    public static final int DEFAULT_MAX_KEYS = 100_000;

    private final MicroClock clock;
    private final int maxKeys;
    private final Map<String, AccountTable> tables = new HashMap<>();
    private final Map<String, LiveOverride> overrides = new ConcurrentHashMap<>();
    private final StoreHealth health = new StoreHealth("memory");

    public MemoryBackend(InstantSource source, int maxKeys) {
        if (maxKeys < 1) {
            throw new IllegalArgumentException("the store needs room for at least one key");
        }
        this.clock = new MicroClock(source);
        this.maxKeys = maxKeys;
    }

    @Override
    public synchronized Ledger ledger(String policyId, String usualKind) {
        return tables.computeIfAbsent(policyId, id -> new AccountTable(tables.size(), usualKind, maxKeys, clock));
    }

    private static AccountTable table(CompiledPolicy policy) {
        return (AccountTable) policy.ledger;
    }

    @Override
    public CallResult decide(PermitRequest[] permitRequests, boolean spend) {
        return CallResult.of(
                permitRequests.length == 1 && spend
                        ? new PolicyResult[] {decideOne(permitRequests[0])}
                        : decideAll(permitRequests, spend),
                false);
    }

    @Override
    public @Nullable Grant tryGrant(CompiledPolicy policy, CompiledRate rate, String key, long cost) {
        long now = clock.now();
        Account account = table(policy).lock(policy, key);
        try {
            account.touched = now;
            Counter counter = account.counter(rate, clock);
            counter.advance(now);
            if (!counter.fits(cost) || account.banLeft(now) > 0) {
                return null;
            }
            counter.charge(now, cost);
            return counter.grant(policy, key, now, cost);
        } finally {
            account.unlock();
        }
    }

    private PolicyResult decideOne(PermitRequest permitRequest) {
        Account account = table(permitRequest.policy).lock(permitRequest.caller);
        try {
            long now = clock.now();
            return account.conclude(permitRequest, now, clock, account.check(permitRequest, now, clock) ? this : null);
        } finally {
            account.unlock();
        }
    }

    private PolicyResult[] decideAll(PermitRequest[] permitRequests, boolean spend) {
        Account[] accounts = lockAll(permitRequests, spend);
        try {
            long now = clock.now();
            boolean[] fits = new boolean[permitRequests.length];
            boolean admitted = spend;
            for (int i = 0; i < permitRequests.length; i++) {
                fits[i] = accounts[i].check(permitRequests[i], now, clock);
                admitted &= fits[i] || permitRequests[i].policy.shadow;
            }
            PolicyResult[] policyResults = new PolicyResult[permitRequests.length];
            for (int i = 0; i < permitRequests.length; i++) {
                policyResults[i] =
                        accounts[i].conclude(permitRequests[i], now, clock, admitted && fits[i] ? this : null);
            }
            return policyResults;
        } finally {
            for (Account account : accounts) {
                account.unlock();
            }
        }
    }

    /** Locks in order of rank, so that two decisions never hold what each other needs. */
    private static Account[] lockAll(PermitRequest[] permitRequests, boolean spend) {
        long[] ranked = new long[permitRequests.length];
        for (int i = 0; i < permitRequests.length; i++) {
            ranked[i] = (long) table(permitRequests[i].policy).rank << 32 | i;
        }
        Arrays.sort(ranked);
        Account[] accounts = new Account[permitRequests.length];
        for (long rankAndIndex : ranked) {
            PermitRequest permitRequest = permitRequests[(int) rankAndIndex];
            accounts[(int) rankAndIndex] =
                    spend ? table(permitRequest.policy).lock(permitRequest.caller) : lockWithoutAdding(permitRequest);
        }
        return accounts;
    }

    /** A look or a refund must not push anyone out of a full table. */
    private static Account lockWithoutAdding(PermitRequest permitRequest) {
        Account account =
                Objects.requireNonNullElseGet(table(permitRequest.policy).find(permitRequest.caller), Account::new);
        account.lock();
        return account;
    }

    @Override
    public void settle(PolicyResult policyResult, boolean refund, boolean close) {
        Account account = lockWithoutAdding(policyResult.permitRequest);
        try {
            long now = clock.now();
            if (close) {
                account.guard().close(now, policyResult.permitRequest.cost);
            }
            if (refund) {
                for (RateResult receipt : policyResult.rateResults) {
                    Counter counter = account.counter(receipt.rate(), clock);
                    counter.advance(now);
                    counter.refund(now, policyResult.permitRequest.cost, receipt);
                }
            }
        } finally {
            account.unlock();
        }
    }

    @Override
    public void reset(CompiledPolicy policy, CallerId caller) {
        table(policy).forget(caller);
    }

    @Override
    public void ban(CompiledPolicy policy, CallerId caller, long micros) {
        Account account = table(policy).lock(caller);
        try {
            account.guard().ban(clock.now(), micros);
        } finally {
            account.unlock();
        }
    }

    @Override
    public Map<String, LiveOverride> overrides() {
        long nowMillis = clock.date(clock.now()) / 1000;
        overrides.values().removeIf(override -> override.untilMillis() != 0 && override.untilMillis() <= nowMillis);
        return Map.copyOf(overrides);
    }

    @Override
    public void override(String policyId, @Nullable LiveOverride override) {
        overrides.compute(policyId, (id, before) -> override);
    }

    @Override
    public StoreHealth health() {
        return health;
    }
}
