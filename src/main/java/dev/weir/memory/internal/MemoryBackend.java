package dev.weir.memory.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.Quota;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Reading;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.Verdict;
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

    private static AccountTable table(ActivePolicy policy) {
        return (AccountTable) policy.ledger;
    }

    @Override
    public Outcome decide(Claim[] claims, boolean spend) {
        return Outcome.of(
                claims.length == 1 && spend ? new Verdict[] {decideOne(claims[0])} : decideAll(claims, spend), false);
    }

    @Override
    public @Nullable Grant tryGrant(ActivePolicy policy, Quota quota, String key, long cost) {
        long now = clock.now();
        Account account = table(policy).lock(policy, key);
        try {
            account.touched = now;
            Counter counter = account.counter(quota, clock);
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

    private Verdict decideOne(Claim claim) {
        Account account = table(claim.policy).lock(claim.caller);
        try {
            long now = clock.now();
            return account.conclude(claim, now, clock, account.check(claim, now, clock) ? this : null);
        } finally {
            account.unlock();
        }
    }

    private Verdict[] decideAll(Claim[] claims, boolean spend) {
        Account[] accounts = lockAll(claims, spend);
        try {
            long now = clock.now();
            boolean[] fits = new boolean[claims.length];
            boolean admitted = spend;
            for (int i = 0; i < claims.length; i++) {
                fits[i] = accounts[i].check(claims[i], now, clock);
                admitted &= fits[i] || claims[i].policy.shadow;
            }
            Verdict[] verdicts = new Verdict[claims.length];
            for (int i = 0; i < claims.length; i++) {
                verdicts[i] = accounts[i].conclude(claims[i], now, clock, admitted && fits[i] ? this : null);
            }
            return verdicts;
        } finally {
            for (Account account : accounts) {
                account.unlock();
            }
        }
    }

    /** Locks in order of rank, so that two decisions never hold what each other needs. */
    private static Account[] lockAll(Claim[] claims, boolean spend) {
        long[] ranked = new long[claims.length];
        for (int i = 0; i < claims.length; i++) {
            ranked[i] = (long) table(claims[i].policy).rank << 32 | i;
        }
        Arrays.sort(ranked);
        Account[] accounts = new Account[claims.length];
        for (long rankAndIndex : ranked) {
            Claim claim = claims[(int) rankAndIndex];
            accounts[(int) rankAndIndex] = spend ? table(claim.policy).lock(claim.caller) : lockWithoutAdding(claim);
        }
        return accounts;
    }

    /** A look or a refund must not push anyone out of a full table. */
    private static Account lockWithoutAdding(Claim claim) {
        Account account = Objects.requireNonNullElseGet(table(claim.policy).find(claim.caller), Account::new);
        account.lock();
        return account;
    }

    @Override
    public void settle(Verdict verdict, boolean refund, boolean close) {
        Account account = lockWithoutAdding(verdict.claim);
        try {
            long now = clock.now();
            if (close) {
                account.guard().close(now, verdict.claim.cost);
            }
            if (refund) {
                for (Reading receipt : verdict.readings) {
                    Counter counter = account.counter(receipt.quota(), clock);
                    counter.advance(now);
                    counter.refund(now, verdict.claim.cost, receipt);
                }
            }
        } finally {
            account.unlock();
        }
    }

    @Override
    public void reset(ActivePolicy policy, CallerId caller) {
        table(policy).forget(caller);
    }

    @Override
    public void ban(ActivePolicy policy, CallerId caller, long micros) {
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
