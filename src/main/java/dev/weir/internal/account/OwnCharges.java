package dev.weir.internal.account;

import dev.weir.internal.policy.CompiledRate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a node has charged to an account by itself, while the remote store that keeps the real one did not answer. The
 * account's monitor is held around every method.
 */
public final class OwnCharges {
    static final int BYTES = 200;

    private final Account account;

    /** How many of each counter's newest permits the store has yet to be told of, by shape. */
    private final Map<String, Long> unsent = new HashMap<>();

    /** A request of its caller, while usage or a ban may be unsent. */
    private @Nullable PermitRequest unsentCaller;

    private boolean banIsUnsent;

    /** When the last of these permits returns. */
    private long untilMicros = Long.MIN_VALUE;

    /** Set when what is now unsent is handed over. */
    private AtomicBoolean isTaken = new AtomicBoolean();

    private OwnCharges(Account account) {
        this.account = account;
    }

    public static OwnCharges of(Account account) {
        if (account.ownCharges == null) {
            account.ownCharges = new OwnCharges(account);
        }
        return account.ownCharges;
    }

    /** Tells, at any later time, whether a charge that is made now has been handed over. */
    public BooleanSupplier watchHandOver() {
        return isTaken::get;
    }

    /** Null if nothing of an account is unsent. */
    public static @Nullable PermitRequest unsentCallerOf(Account account) {
        synchronized (account) {
            return account.ownCharges == null ? null : account.ownCharges.unsentCaller;
        }
    }

    /** Takes a request's state before and after this node changed it, and whether the store is to be told of that. */
    public void note(PolicyResult before, PolicyResult after, boolean isUnsent, long now) {
        boolean charged = after.banStarted;
        for (int i = 0; i < after.rateResults.length; i++) {
            RateResult state = after.rateResults[i];
            long usedBefore = before.rateResults[i].used();
            long added = state.used() - usedBefore;
            unsent.put(state.rate().shape, Math.max(0, unsent(state.rate(), usedBefore) + (isUnsent ? added : 0)));
            if (added > 0) {
                untilMicros = Math.max(untilMicros, now + state.resetMicros());
                charged = true;
            }
        }
        account.isCopy &= !charged;
        if (charged && isUnsent) {
            unsentCaller = after.permitRequest;
            banIsUnsent |= after.banStarted;
        }
    }

    /** Time returns the oldest permits first, so the unsent ones stay until little else is in use. */
    private long unsent(CompiledRate rate, long used) {
        return Math.min(unsent.getOrDefault(rate.shape, 0L), used);
    }

    /**
     * Takes the store's answer as an account's state. What is unsent stays on top of it.
     *
     * <p>A charge whose reply was lost may never reach the store. So while this node's own charges last, an answer does
     * not lower the count, or a store that comes and goes would grant those permits again in each outage.
     */
    public static void learn(Account account, PolicyResult answer, long now) {
        OwnCharges own = account.ownCharges;
        for (RateResult result : answer.rateResults) {
            CompiledRate rate = result.rate();
            long time = account.timeFor(rate, now);
            Counter learnt = Counter.of(result, time);
            if (own != null) {
                long used = now < own.untilMicros ? account.seen(rate, now).used : 0;
                long unsent = own.unsent(rate, used);
                own.unsent.put(rate.shape, unsent);
                if (unsent > 0) {
                    learnt.add(time, unsent);
                }
                if (used > learnt.used) {
                    continue;
                }
            }
            account.keep(learnt, now);
        }
        if ((own == null || !own.banIsUnsent) && (answer.banMicros > 0 || account.banLeft(now) > 0)) {
            account.ban(now, answer.banMicros);
        }
        account.isCopy = own == null || own.unsentCaller == null;
        if (own != null && account.isCopy && now >= own.untilMicros) {
            account.ownCharges = null;
        }
    }

    /** Hands an account's unsent usage over, once; null if there is none. */
    public static @Nullable UnsentUsage take(Account account, long now) {
        OwnCharges own = account.ownCharges;
        PermitRequest caller = own == null ? null : own.unsentCaller;
        if (own == null || caller == null) {
            return null;
        }
        Map<CompiledRate, List<UnsentUsage.Charge>> charges = new LinkedHashMap<>();
        account.chain().map(stored -> account.seen(stored.rate, now)).forEach(counter -> {
            long permits = own.unsent(counter.rate, counter.used);
            if (permits > 0) {
                charges.put(counter.rate, counter.newest(account.timeFor(counter.rate, now), permits));
            }
        });
        long banMicros = own.banIsUnsent ? account.banLeft(now) : 0;
        own.isTaken.set(true);
        own.isTaken = new AtomicBoolean();
        own.unsent.clear();
        own.banIsUnsent = false;
        own.unsentCaller = null;
        return charges.isEmpty() && banMicros == 0 ? null : new UnsentUsage(caller, charges, banMicros);
    }

    /** Takes back usage that surely has not reached the store. */
    public void restore(UnsentUsage taken) {
        unsentCaller = taken.caller();
        banIsUnsent |= taken.banMicros() > 0;
        taken.charges().keySet().forEach(rate -> unsent.merge(rate.shape, taken.permits(rate), Long::sum));
    }
}
