package dev.weir.memory.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.Receipt;
import dev.weir.internal.store.Settlement;
import dev.weir.internal.store.Settler;
import dev.weir.internal.store.UnsentUsage;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.MicroClock;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One caller's state under one policy. The steps are those of {@code decide.lua}. Its own monitor guards it, and
 * {@link MemoryBackend} holds that around every method that is not synchronized itself.
 */
final class Account {
    /** Makes a microsecond of ban worth more than any usage. */
    private static final double BAN_WORTH = 1e27;

    /** Sizes on a JVM with compressed references. A rate's part is its {@code Usage} and its counter, without a log. */
    static final int BLANK_BYTES = 80;

    private static final int RATE_BYTES = 92;

    private static final Usage[] NO_USAGE = {};

    /** A counter, with the rate that last changed it. Changed in place, which spares each decision an object. */
    private static final class Usage {
        CompiledRate rate;
        Counter counter;

        /** How many of its newest permits a remote store has yet to be told of. */
        long unsent;

        Usage(CompiledRate rate, Counter counter) {
            this.rate = rate;
            this.counter = counter;
        }
    }

    /** The highest percent that the caller has been told of in the window that ends then. */
    private record Noticed(long endMicros, int percent) {}

    /** The order in which one decision locks the accounts of several policies. */
    final int lockOrder;

    /** Set when the account leaves its table; whoever then gets the lock must look again. */
    boolean evicted;

    private final MicroClock clock;
    private Usage[] usages = NO_USAGE;
    private BanState banState = BanState.NONE;
    /** By shape. */
    private Map<String, Noticed> noticed = Map.of();

    /** When the last of its permits returns. */
    private long idleMicros = Long.MIN_VALUE;

    /** When the last of the permits returns that were charged here, and not learnt. */
    private long chargedUntilMicros = Long.MIN_VALUE;

    /** Whether it holds nothing but what a remote store said, so that forgetting it drops no usage. */
    boolean isCopy;

    /** A request of its caller, while usage or a ban may be unsent. */
    private volatile @Nullable PermitRequest unsentCaller;

    private boolean banIsUnsent;

    Account(int lockOrder, MicroClock clock) {
        this.lockOrder = lockOrder;
        this.clock = clock;
    }

    /** A calendar alone counts by the date. */
    private long timeFor(CompiledRate rate, long now) {
        return rate.algorithm == Algorithm.CALENDAR ? clock.date(now) : now;
    }

    private int indexOf(CompiledRate rate) {
        int index = 0;
        while (index < usages.length && !usages[index].rate.shape.equals(rate.shape)) {
            index++;
        }
        return index;
    }

    private Counter counter(CompiledRate rate, long time) {
        int index = indexOf(rate);
        return index == usages.length ? Counter.empty(rate) : usages[index].counter.advance(rate, time);
    }

    /** Time returns the oldest permits first, so the unsent ones stay until little else is in use. */
    private long unsent(CompiledRate rate, Counter advanced) {
        int index = indexOf(rate);
        return index == usages.length ? 0 : Math.min(usages[index].unsent, advanced.used());
    }

    private void store(CompiledRate rate, Counter counter, long unsent) {
        int index = indexOf(rate);
        if (index == usages.length) {
            usages = Arrays.copyOf(usages, index + 1);
            usages[index] = new Usage(rate, counter);
        }
        usages[index].rate = rate;
        usages[index].counter = counter;
        usages[index].unsent = unsent;
    }

    /** The request's state, with nothing changed. */
    PolicyResult look(PermitRequest asked, long now) {
        RateResult[] results = new RateResult[asked.rates.length];
        for (int i = 0; i < results.length; i++) {
            CompiledRate rate = asked.rates[i];
            long time = timeFor(rate, now);
            results[i] = counter(rate, time).read(rate, time, asked.needed, false);
        }
        PolicyResult found = PolicyResult.uncharged(asked, results, banState.banLeft(now), false);
        return asked.policy.expectsRefunds && found.retryMicros() > 0 && fitsWithoutOpenCharges(found, now)
                ? found.behindOpenCharges()
                : found;
    }

    private boolean fitsWithoutOpenCharges(PolicyResult found, long now) {
        long open = banState.openPermits(now);
        return Stream.of(found.rateResults)
                .allMatch(result -> result.rate().shortfall(result.used() - open, found.permitRequest.needed) <= 0);
    }

    boolean fits(PermitRequest asked, long now) {
        for (CompiledRate rate : asked.rates) {
            if (!counter(rate, timeFor(rate, now)).fits(rate, asked.needed)) {
                return false;
            }
        }
        return banState.banLeft(now) == 0;
    }

    /** Adds to each of a request's counters, as far as a counter can count. */
    private RateResult[] add(PermitRequest asked, long permits, long now, boolean unsent) {
        isCopy = false;
        if (unsent) {
            unsentCaller = asked;
        }
        RateResult[] results = new RateResult[asked.rates.length];
        for (int i = 0; i < results.length; i++) {
            CompiledRate rate = asked.rates[i];
            long time = timeFor(rate, now);
            Counter before = counter(rate, time);
            long added = Math.max(0, Math.min(permits, Bounds.MAX_COUNT - before.used()));
            Counter counter = added == 0 ? before : before.add(rate, time, added);
            results[i] = counter.read(rate, time, added, true);
            chargedUntilMicros = Math.max(chargedUntilMicros, now + results[i].resetMicros());
            idleMicros = Math.max(idleMicros, chargedUntilMicros);
            store(rate, counter, unsent(rate, before) + (unsent ? added : 0));
        }
        return results;
    }

    PolicyResult charge(PermitRequest asked, long now, boolean unsent, Settler settler) {
        RateResult[] results = asked.cost == 0 ? look(asked, now).rateResults : add(asked, asked.cost, now, unsent);
        if (!asked.policy.opensCharges || asked.cost == 0) {
            return PolicyResult.charged(asked, results, Receipt.NONE, settler);
        }
        banState = banState.open(now, asked.cost);
        return PolicyResult.charged(asked, results, banState.openCharges().receipt(), settler);
    }

    /** The state of a request that is not charged, after starting the ban that it may have earned. */
    PolicyResult refuse(PermitRequest asked, long now, boolean unsent) {
        PolicyResult found = look(asked, now);
        if (!asked.mayBan || found.banMicros > 0 || asked.neverFits()) {
            return found;
        }
        if (fitsWithoutOpenCharges(found, now)) {
            return found;
        }
        banState = banState.ban(banState.banStart(asked.policy, now), asked.policy.banMicros);
        long left = banState.banLeft(now);
        if (left > 0 && unsent) {
            banIsUnsent = true;
            unsentCaller = asked;
        }
        return PolicyResult.uncharged(asked, found.rateResults, left, left > 0);
    }

    void settle(PolicyResult charge, Settlement settlement, boolean unsent, long now) {
        if (settlement.closes()) {
            banState = banState.close(now, charge.permitRequest.cost, charge.openReceipt);
        }
        if (settlement.overrun() > 0) {
            add(charge.permitRequest, settlement.overrun(), now, unsent);
        }
        for (RateResult result : charge.rateResults) {
            CompiledRate rate = result.rate();
            long time = timeFor(rate, now);
            Counter counter = counter(rate, time);
            if (settlement.givenBack() > 0 && counter.honours(result.receipt())) {
                Counter rest =
                        counter.remove(rate, time, settlement.givenBack(), settlement.receiptFor(charge, result));
                long removed = unsent ? counter.used() - rest.used() : 0;
                store(rate, rest, Math.max(0, unsent(rate, counter) - removed));
            }
        }
    }

    void giveNotices(PolicyResult result, long now) {
        for (RateResult found : result.rateResults) {
            CompiledRate rate = found.rate();
            if (counter(rate, timeFor(rate, now)) instanceof FixedWindow window && window.used() > 0) {
                for (int percent : result.permitRequest.policy.notices.percents) {
                    Noticed before = noticed.get(rate.shape);
                    boolean isNew =
                            before == null || before.endMicros != window.endMicros() || before.percent < percent;
                    if (isNew && Notices.reaches(found.used(), percent, rate)) {
                        noticed = new HashMap<>(noticed);
                        noticed.put(rate.shape, new Noticed(window.endMicros(), percent));
                        result.giveNotice(percent);
                    }
                }
            }
        }
    }

    void ban(long now, long micros) {
        banState = banState.ban(now, micros);
    }

    /**
     * A charge whose reply was lost may never reach the store. So while this node's own charges last, an answer does
     * not lower the count, or a store that comes and goes would grant those permits again in each outage.
     */
    void learn(PolicyResult answer, long now) {
        isCopy = unsentCaller == null;
        for (RateResult result : answer.rateResults) {
            CompiledRate rate = result.rate();
            long time = timeFor(rate, now);
            Counter own = now < chargedUntilMicros ? counter(rate, time) : Counter.empty(rate);
            long unsent = unsent(rate, own);
            Counter learnt = unsent == 0
                    ? Counter.of(result, time)
                    : Counter.of(result, time).add(rate, time, unsent);
            Counter counter = own.used() > learnt.used() ? own : learnt;
            store(rate, counter, unsent);
            idleMicros =
                    Math.max(idleMicros, now + (counter.used() == 0 ? 0 : counter.waitFor(rate, time, counter.used())));
        }
        if (!banIsUnsent && (answer.banMicros > 0 || banState.banLeft(now) > 0)) {
            ban(now, answer.banMicros);
        }
    }

    @Nullable
    PermitRequest unsentCaller() {
        return unsentCaller;
    }

    @Nullable
    UnsentUsage takeUnsent(long now) {
        PermitRequest caller = unsentCaller;
        if (caller == null) {
            return null;
        }
        Map<CompiledRate, List<UnsentUsage.Charge>> charges = new LinkedHashMap<>();
        for (Usage usage : usages) {
            long time = timeFor(usage.rate, now);
            Counter counter = counter(usage.rate, time);
            long unsent = unsent(usage.rate, counter);
            if (unsent > 0) {
                charges.put(usage.rate, counter.newest(usage.rate, time, unsent));
            }
            store(usage.rate, usage.counter, 0);
        }
        long banMicros = banIsUnsent ? banState.banLeft(now) : 0;
        banIsUnsent = false;
        unsentCaller = null;
        return charges.isEmpty() && banMicros == 0 ? null : new UnsentUsage(caller, charges, banMicros);
    }

    void restoreUnsent(UnsentUsage taken) {
        unsentCaller = taken.caller();
        banIsUnsent |= taken.banMicros() > 0;
        for (Usage usage : usages) {
            long permits = taken.charges().keySet().stream()
                    .filter(rate -> rate.shape.equals(usage.rate.shape))
                    .mapToLong(taken::permits)
                    .sum();
            store(usage.rate, usage.counter, usage.unsent + permits);
        }
    }

    synchronized int bytes() {
        int bytes = BLANK_BYTES + RATE_BYTES * noticed.size();
        for (Usage usage : usages) {
            bytes += RATE_BYTES + usage.counter.logBytes();
        }
        return banState.equals(BanState.NONE)
                ? bytes
                : bytes + RATE_BYTES + banState.openCharges().logBytes();
    }

    /**
     * What forgetting this account would give away, as the time that its rates take to earn its usage back; zero if it
     * is idle. So a spent limit is worth its period, and a month's usage outweighs a minute's.
     */
    synchronized double worth(long now) {
        double worth = BAN_WORTH * (double) banState.banLeft(now);
        for (int i = 0; i < usages.length && now < idleMicros; i++) {
            CompiledRate rate = usages[i].rate;
            worth +=
                    (double) usages[i].counter.used() * (double) rate.periodMicros / (double) Math.max(1, rate.permits);
        }
        return worth;
    }
}
