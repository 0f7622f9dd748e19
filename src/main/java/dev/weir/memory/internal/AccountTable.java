package dev.weir.memory.internal;

import dev.weir.internal.account.Account;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.support.MicroClock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One policy's accounts, bounded in number. Finding a known caller takes no lock; adding or dropping one takes the
 * table's, and then the account's, never the other way round.
 *
 * <p>When a new caller finds the table full, someone must be forgotten, and whoever is gets a fresh budget. The idle go
 * first, which gives nothing away. If they are too few, those of the least {@link Account#worth} go too. So a flood of
 * one-off callers pushes out other one-off callers, and not the banned or those who have used much. All accounts are
 * compared, because any sample can consist of valuable ones alone. To pay for that, each pass frees a thirty-second of
 * the table.
 */
final class AccountTable {
    private static final int SHARE_FREED = 32;
    private static final int ACCOUNTS_MEASURED = 64;
    private static final int MEASURED_EVERY = 1024;

    /** The map's node and slot, and a string without its characters. */
    private static final int ENTRY_BYTES = 84;

    private static final int CALLER_ID_BYTES = 24;
    private static final int USUAL_ACCOUNT_BYTES = 80;

    /** By {@link #keyOf}. */
    private final Map<Object, Account> accounts = new ConcurrentHashMap<>();

    private final AtomicReference<@Nullable String> usualKind = new AtomicReference<>();
    private final int maxKeys;
    private final int share;
    private final AtomicBoolean roomIsWanted = new AtomicBoolean();
    private final MicroClock clock;
    private final IntConsumer onUsageDropped;
    private final AtomicInteger added = new AtomicInteger();
    private volatile int bytesEach = ENTRY_BYTES + USUAL_ACCOUNT_BYTES;

    /** {@code onUsageDropped} is told how many callers were forgotten who were not idle. */
    AccountTable(int maxKeys, MicroClock clock, IntConsumer onUsageDropped) {

        this.maxKeys = maxKeys;
        this.share = Math.max(1, maxKeys / SHARE_FREED);
        this.clock = clock;
        this.onUsageDropped = onUsageDropped;
    }

    int size() {
        return accounts.size();
    }

    /** An estimate of the heap that it takes. */
    long bytes() {
        return (long) accounts.size() * bytesEach;
    }

    /** The map's order is that of its hashes, so its first accounts are a fair sample. */
    private void measure() {
        accounts.entrySet().stream()
                .limit(ACCOUNTS_MEASURED)
                .mapToInt(entry -> ENTRY_BYTES
                        + (entry.getKey() instanceof CallerId id
                                ? CALLER_ID_BYTES + id.value().length()
                                : entry.getKey().toString().length())
                        + entry.getValue().bytes())
                .average()
                .ifPresent(mean -> bytesEach = (int) mean);
    }

    /** Callers of one kind are kept under their bare values, which saves each an object and each lookup a step. */
    private Object keyOf(CallerId caller) {
        return caller.kind().equals(usualKind.get()) ? caller.value() : caller;
    }

    private Account findOrAdd(CallerId caller) {
        usualKind.compareAndSet(null, caller.kind());
        if (Math.floorMod(added.incrementAndGet(), MEASURED_EVERY) == ACCOUNTS_MEASURED) {
            measure();
        }
        return accounts.computeIfAbsent(keyOf(caller), unused -> blank());
    }

    @Nullable
    Account find(CallerId caller) {
        return accounts.get(keyOf(caller));
    }

    /** An account that is not in the table, for a look or a refund, which must not push anyone out. */
    Account blank() {
        return new Account(clock);
    }

    synchronized Account add(CallerId caller) {
        if (accounts.size() >= maxKeys && !accounts.containsKey(keyOf(caller))) {
            shrinkTo(maxKeys - share);
        }
        return findOrAdd(caller);
    }

    /** For a thread that has no time to make room. Tells whether it is time for {@link #makeRoomAhead}. */
    boolean addIfRoom(CallerId caller) {
        if (accounts.size() < maxKeys) {
            findOrAdd(caller);
        }
        return accounts.size() >= maxKeys - share && roomIsWanted.compareAndSet(false, true);
    }

    synchronized void makeRoomAhead() {
        try {
            shrinkTo(maxKeys - 2 * share);
        } finally {
            roomIsWanted.set(false);
        }
    }

    synchronized void shrinkToBytes(long most) {
        if (bytes() > most) {
            shrinkTo((int) (most / bytesEach));
        }
    }

    Stream<Account> accounts() {
        return accounts.values().stream();
    }

    void forget(CallerId caller) {
        Account account = find(caller);
        if (account != null) {
            evict(keyOf(caller), account, Double.POSITIVE_INFINITY, clock.now());
        }
    }

    void dropIdle(long now) {
        accounts.forEach((key, account) -> evict(key, account, 0, now));
        measure();
    }

    /** Each account is weighed once, since reaching it in a large heap is what takes the time. */
    private void shrinkTo(int wanted) {
        long now = clock.now();
        do {
            List<Map.Entry<Object, Account>> all = new ArrayList<>(accounts.entrySet());
            double[] worths = all.stream()
                    .mapToDouble(entry -> entry.getValue().worth(now))
                    .toArray();
            double[] sorted = worths.clone();
            Arrays.sort(sorted);
            double cutoff = sorted.length > wanted ? sorted[sorted.length - wanted - 1] : 0;
            // All who are worth less go first, and then as many of the cutoff's own worth as it takes.
            int dropped = evictUpTo(all, worths, Math.max(0, Math.nextDown(cutoff)), 0, now)
                    + evictUpTo(all, worths, cutoff, wanted, now);
            if (dropped > 0) {
                onUsageDropped.accept(dropped);
            }
        } while (accounts.size() >= maxKeys);
    }

    /** Stops when the table is down to a size, and returns how many of the evicted were not idle. */
    private int evictUpTo(List<Map.Entry<Object, Account>> all, double[] worths, double mostWorth, int size, long now) {
        int dropped = 0;
        for (int i = 0; i < worths.length && accounts.size() > size; i++) {
            if (worths[i] <= mostWorth && evict(all.get(i).getKey(), all.get(i).getValue(), mostWorth, now)) {
                dropped++;
            }
        }
        return dropped;
    }

    /** Evicts an account unless it is worth more, and tells whether usage or a ban went with it. */
    private boolean evict(Object key, Account account, double mostWorth, long now) {
        synchronized (account) {
            double worth = account.worth(now);
            if (account.evicted || worth > mostWorth) {
                return false;
            }
            accounts.remove(key, account);
            account.evicted = true;
            return worth > 0 && !account.isCopy;
        }
    }
}
