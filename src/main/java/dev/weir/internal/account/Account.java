package dev.weir.internal.account;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.MicroClock;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One caller's state under one policy. The steps are those of {@code decide.lua}. It changes in place, so whoever keeps
 * it holds its monitor around every method that is not synchronized itself.
 */
public final class Account {
    /** On a JVM with compressed references. */
    private static final int BYTES = 32;

    /** Makes a microsecond of ban worth more than any usage. */
    private static final double BAN_WORTH = 1e27;

    /** A caller's own rates can have ever new periods, and each has a counter. */
    static final int MOST_COUNTERS = 64;

    /** Set when the account leaves its table; whoever then gets the lock must look again. */
    public boolean evicted;

    /** Whether it holds nothing but what a remote store said, so that forgetting it drops no usage. */
    public boolean isCopy;

    /** Null unless the account has stood in for that of a remote store. */
    @Nullable
    OwnCharges ownCharges;

    private final MicroClock clock;
    private @Nullable Counter counters;
    private @Nullable BanState banState;

    public Account(MicroClock clock) {
        this.clock = clock;
    }

    /** Decides a call's requests, each on its account: it checks all, and then charges all or none. */
    public static PolicyResult[] decide(
            Account[] accounts, PermitRequest[] permitRequests, boolean spend, long now, Settler settler) {
        boolean admitted = spend;
        for (int i = 0; i < accounts.length; i++) {
            admitted &= permitRequests[i].policy.shadow || accounts[i].fits(permitRequests[i], now);
        }
        PolicyResult[] results = new PolicyResult[accounts.length];
        for (int i = 0; i < accounts.length; i++) {
            PermitRequest asked = permitRequests[i];
            if (admitted && (!asked.policy.shadow || accounts[i].fits(asked, now))) {
                results[i] = accounts[i].charge(asked, now, settler);
            } else {
                results[i] = spend ? accounts[i].refuse(asked, now) : accounts[i].look(asked, now);
            }
        }
        return results;
    }

    /** A calendar alone counts by the date. */
    long timeFor(CompiledRate rate, long now) {
        return rate.algorithm == Algorithm.CALENDAR ? clock.date(now) : now;
    }

    @Nullable
    Counter stored(CompiledRate rate) {
        Counter counter = counters;
        while (counter != null && !counter.rate.shape.equals(rate.shape)) {
            counter = counter.next;
        }
        return counter;
    }

    /** A copy of a rate's counter, without the permits that have returned. */
    Counter seen(CompiledRate rate, long now) {
        Counter counter = stored(rate);
        return counter == null ? Counter.empty(rate) : counter.seenBy(rate, timeFor(rate, now));
    }

    /** The counter itself, ready to be changed. */
    @SuppressWarnings("ReferenceEquality") // It only spares the collector a write.
    private Counter advanced(CompiledRate rate, long now) {
        Counter counter = stored(rate);
        if (counter == null) {
            return keep(Counter.empty(rate), now);
        }
        if (counter.rate != rate) {
            counter.rate = rate;
        }
        counter.advance(timeFor(rate, now));
        return counter;
    }

    /** Puts a counter in the place of the one of its shape. */
    @SuppressWarnings("ReferenceEquality") // A counter is only ever itself.
    Counter keep(Counter counter, long now) {
        Counter dropped = stored(counter.rate);
        if (dropped == null && counters != null && chain().count() >= MOST_COUNTERS) {
            dropped = chain().min(Comparator.comparingDouble(one -> worth(one, now)))
                    .orElseThrow();
        }
        counter.next = counters;
        counters = counter;
        for (Counter one = counter; dropped != null && one != null; one = one.next) {
            one.next = one.next == dropped ? dropped.next : one.next;
        }
        return counter;
    }

    Stream<Counter> chain() {
        return Stream.iterate(counters, Objects::nonNull, counter -> counter.next);
    }

    BanState banState() {
        if (banState == null) {
            banState = new BanState();
        }
        return banState;
    }

    long banLeft(long now) {
        return banState == null ? 0 : banState.banLeft(now);
    }

    private long openPermits(long now) {
        return banState == null ? 0 : banState.openPermits(now);
    }

    /** The request's state, with nothing changed. */
    public PolicyResult look(PermitRequest asked, long now) {
        RateResult[] results = new RateResult[asked.rates.length];
        for (int i = 0; i < results.length; i++) {
            results[i] = seen(asked.rates[i], now).read(timeFor(asked.rates[i], now), asked.needed, false);
        }
        return PolicyResult.uncharged(asked, results, banLeft(now), false).withOpenPermits(openPermits(now));
    }

    private boolean fits(PermitRequest asked, long now) {
        for (CompiledRate rate : asked.rates) {
            // Time only returns permits, so it matters only to a call that would not fit without it.
            Counter counter = stored(rate);
            if (!rate.fits(counter == null ? 0 : counter.used, asked.needed)
                    && !rate.fits(seen(rate, now).used, asked.needed)) {
                return false;
            }
        }
        return banLeft(now) == 0;
    }

    /** Adds to each of a request's counters, as far as a counter can count. */
    private RateResult[] add(PermitRequest asked, long permits, long now) {
        RateResult[] results = new RateResult[asked.rates.length];
        for (int i = 0; i < results.length; i++) {
            Counter counter = advanced(asked.rates[i], now);
            long time = timeFor(asked.rates[i], now);
            long added = Math.min(permits, Bounds.MAX_COUNT - counter.used);
            if (added > 0) {
                counter.add(time, added);
            }
            results[i] = counter.read(time, 0, true);
        }
        return results;
    }

    private PolicyResult charge(PermitRequest asked, long now, Settler settler) {
        RateResult[] results = asked.cost == 0 ? look(asked, now).rateResults : add(asked, asked.cost, now);
        boolean opens = asked.policy.opensCharges && asked.cost > 0;
        return PolicyResult.charged(asked, results, opens ? banState().open(now, asked.cost) : Receipt.NONE, settler);
    }

    /** The state of a request that is not charged, after starting the ban that it may have earned. */
    private PolicyResult refuse(PermitRequest asked, long now) {
        PolicyResult found = look(asked, now);
        if (!asked.mayBan || found.banMicros > 0 || asked.neverFits() || found.fitsWithout(openPermits(now))) {
            return found;
        }
        ban(banState().banStart(asked.policy, now), asked.policy.banMicros);
        return PolicyResult.uncharged(asked, found.rateResults, banLeft(now), banLeft(now) > 0);
    }

    public void settle(PolicyResult charge, Settlement settlement, long now) {
        if (settlement.closes() && banState != null) {
            banState.close(now, charge.permitRequest.cost, charge.openReceipt);
        }
        if (settlement.overrun() > 0) {
            add(charge.permitRequest, settlement.overrun(), now);
        }
        for (RateResult result : charge.rateResults) {
            CompiledRate rate = result.rate();
            if (settlement.givenBack() > 0 && seen(rate, now).honours(result.receipt())) {
                advanced(rate, now)
                        .remove(timeFor(rate, now), settlement.givenBack(), settlement.receiptFor(charge, result));
            }
        }
    }

    public void addUnsent(UnsentUsage usage, long now) {
        usage.charges()
                .forEach((rate, charges) -> charges.forEach(charge -> {
                    Counter counter = advanced(rate, now);
                    long permits = Math.min(charge.permits(), Bounds.MAX_COUNT - counter.used);
                    if (permits > 0) {
                        counter.addEarlier(timeFor(rate, now), permits, charge.lifetimeMicros());
                    }
                }));
        if (usage.banMicros() > banLeft(now)) {
            ban(now, usage.banMicros());
        }
    }

    /** Zero lifts a ban. */
    public void ban(long from, long micros) {
        banState().ban(from, micros);
    }

    /** Marks the shares that a result has newly reached as noticed, and hands each over. */
    public void giveNotices(PolicyResult result, long now, ObjIntConsumer<PolicyResult> due) {
        for (RateResult found : result.rateResults) {
            if (stored(found.rate()) instanceof FixedWindow window && seen(found.rate(), now).used > 0) {
                for (int percent : result.permitRequest.policy.notices.percents) {
                    if (window.noticedPercent < percent && Notices.reaches(found.used(), percent, found.rate())) {
                        window.noticedPercent = percent;
                        due.accept(result, percent);
                    }
                }
            }
        }
    }

    /** An estimate of the heap that it takes. */
    public synchronized int bytes() {
        return BYTES
                + chain().mapToInt(Counter::bytes).sum()
                + (banState == null ? 0 : banState.bytes())
                + (ownCharges == null ? 0 : OwnCharges.BYTES);
    }

    /**
     * What forgetting this account would give away, as the time that its rates take to earn its usage back; zero if it
     * is idle. So a spent limit is worth its period, and a month's usage outweighs a minute's.
     */
    public synchronized double worth(long now) {
        double worth = BAN_WORTH * (double) banLeft(now);
        for (Counter counter = counters; counter != null; counter = counter.next) {
            worth += worth(counter, now);
        }
        return worth;
    }

    private double worth(Counter counter, long now) {
        CompiledRate rate = counter.rate;
        long used = counter.seenBy(rate, timeFor(rate, now)).used;
        return (double) used * (double) rate.periodMicros / (double) Math.max(1, rate.permits);
    }
}
