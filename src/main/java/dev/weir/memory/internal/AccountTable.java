package dev.weir.memory.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.Backend;
import dev.weir.internal.support.MicroClock;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One policy's accounts, bounded in number. Known callers share no lock. A new caller pays for the tidying: it moves
 * a hand over a few accounts and drops the idle ones, or if the table is full and none is idle, the one worth least.
 * So a flood of one-off keys pushes out other one-off keys, not the callers who are at their limit.
 */
final class AccountTable implements Backend.Ledger {
    private static final int LOOKS_WITH_ROOM = 2;
    private static final int LOOKS_WHEN_FULL = 16;
    /** While there is room, a regular caller is not dropped between calls, only to be added again. */
    private static final long GRACE_MICROS = 10_000_000;

    /** The order in which one decision locks accounts of several tables. */
    final int rank;

    /** Callers of the usual kind are filed under their bare value, which saves an object and a hop. */
    private final String usualKind;

    private final ConcurrentHashMap<Object, Account> accounts = new ConcurrentHashMap<>();
    private final int maxKeys;
    private final MicroClock clock;
    private final ReentrantLock tidying = new ReentrantLock();
    private Iterator<Map.Entry<Object, Account>> hand = Collections.emptyIterator();

    AccountTable(int rank, String usualKind, int maxKeys, MicroClock clock) {
        this.rank = rank;
        this.usualKind = usualKind;
        this.maxKeys = maxKeys;
        this.clock = clock;
    }

    private Object key(CallerId caller) {
        return usualKind.equals(caller.kind()) ? caller.value() : caller;
    }

    @Nullable
    Account find(CallerId caller) {
        return accounts.get(key(caller));
    }

    /** The caller's account, not locked. It may be evicted before it is. */
    Account open(CallerId caller) {
        Object key = key(caller);
        Account account = accounts.get(key);
        return account != null ? account : add(key);
    }

    /** The caller's account, locked and in the table. */
    Account lock(CallerId caller) {
        while (true) {
            Account account = open(caller);
            account.lock();
            if (!account.evicted) {
                return account;
            }
            account.unlock();
        }
    }

    /** The same for a plain text key, which need not be read if it is already known as it stands. */
    Account lock(CompiledPolicy policy, String key) {
        Account account = usualKind.equals(policy.verbatimKind) ? accounts.get(key) : null;
        if (account != null) {
            account.lock();
            if (!account.evicted) {
                return account;
            }
            account.unlock();
        }
        return lock(policy.identify(key));
    }

    void forget(CallerId caller) {
        Account account = find(caller);
        if (account != null) {
            account.lock();
            evict(key(caller), account);
            account.unlock();
        }
    }

    int size() {
        return accounts.size();
    }

    private Account add(Object key) {
        if (accounts.size() >= maxKeys) {
            tidying.lock();
        } else if (!tidying.tryLock()) {
            return accounts.computeIfAbsent(key, unused -> new Account());
        }
        try {
            if (!accounts.containsKey(key)) {
                makeRoom(clock.now());
            }
            return accounts.computeIfAbsent(key, unused -> new Account());
        } finally {
            tidying.unlock();
        }
    }

    private void makeRoom(long now) {
        sweep(now, LOOKS_WITH_ROOM);
        while (accounts.size() >= maxKeys) {
            Map.Entry<Object, Account> least = sweep(now, LOOKS_WHEN_FULL);
            if (least != null && accounts.size() >= maxKeys && least.getValue().tryLock()) {
                evict(least.getKey(), least.getValue());
                least.getValue().unlock();
            }
        }
    }

    /** Drops the idle among the next accounts, and returns the one worth least of the others. */
    private Map.@Nullable Entry<Object, Account> sweep(long now, int looks) {
        Map.Entry<Object, Account> least = null;
        double leastWorth = Double.POSITIVE_INFINITY;
        for (int i = 0; i < looks && moveHand(looks); i++) {
            Map.Entry<Object, Account> entry = hand.next();
            Account account = entry.getValue();
            if (account.tryLock()) {
                try {
                    double worth = account.worth(now);
                    if (worth == 0 && (looks == LOOKS_WHEN_FULL || now - account.touched > GRACE_MICROS)) {
                        evict(entry.getKey(), account);
                    } else if (worth < leastWorth) {
                        leastWorth = worth;
                        least = entry;
                    }
                } finally {
                    account.unlock();
                }
            }
        }
        return least;
    }

    /** The map never shrinks, so walking a nearly empty one would cost its whole length for each new caller. */
    private boolean moveHand(int looks) {
        if (looks == LOOKS_WITH_ROOM && accounts.size() <= maxKeys / 16) {
            return false;
        }
        if (!hand.hasNext()) {
            hand = accounts.entrySet().iterator();
        }
        return hand.hasNext();
    }

    private void evict(Object key, Account locked) {
        locked.evicted = true;
        accounts.remove(key, locked);
    }
}
