package dev.weir.internal.account;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.MicroClock;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An account as one value in a database, read for one transaction and so at one moment.
 *
 * <p>The value is big-endian, with times in microseconds since the epoch: the format, 1 (1 byte); when the ban ends and
 * when the last charge was opened, or 0 (7 each); the number of parts (1); the parts; and then each slot's holder and
 * the end of its lease (7 each). A part is a counter or the open charges: the length of its name (1), the name, when it
 * turns idle (7), the length of its value (4), and the value as in {@link Counter#decode}. A part is decoded only when
 * a request names its rate, and any other is passed on as it is.
 */
public final class StoredAccount {
    private static final int FORMAT = 1;
    private static final String OPEN_CHARGES = "open";

    /** Its times are dates already. */
    private static final MicroClock DATES = new MicroClock(InstantSource.fixed(Instant.EPOCH));

    private record Part(long idleFromMicros, ByteBuffer value) {}

    private final long now;
    private final Map<String, Part> parts = new TreeMap<>();
    private final Map<Long, Long> leaseEnds = new LinkedHashMap<>();
    private Account account = new Account(DATES);
    private long idleFromMicros;

    private StoredAccount(long now) {
        this.now = now;
    }

    /**
     * A value that is missing, or that someone has overwritten, is an empty account. It must not fail its whole batch.
     */
    public static StoredAccount decode(byte @Nullable [] value, long now) {
        StoredAccount stored = new StoredAccount(now);
        try {
            if (value != null && value.length > 0 && value[0] == FORMAT) {
                stored.read(ByteBuffer.wrap(value).position(1));
            }
            return stored;
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            return new StoredAccount(now);
        }
    }

    private void read(ByteBuffer value) {
        BanState ban = account.banState();
        ban.bannedUntilMicros = moment(value);
        ban.lastOpenedMicros = moment(value);
        for (long left = Counter.number(value, 1); left > 0; left--) {
            String name = US_ASCII.decode(bytes(value, 1)).toString();
            parts.put(name, new Part(Counter.number(value, 7), bytes(value, 4)));
        }
        Part open = parts.get(OPEN_CHARGES);
        if (open != null) {
            ban.openCharges = Counter.decode(BanState.OPEN, open.value.duplicate());
        }
        while (value.hasRemaining()) {
            leaseEnds.put(Counter.number(value, 7), Counter.number(value, 7));
        }
        leaseEnds.values().removeIf(end -> end <= now);
    }

    private static long moment(ByteBuffer value) {
        long micros = Counter.number(value, 7);
        return micros == 0 ? BanState.NEVER : micros;
    }

    private static ByteBuffer bytes(ByteBuffer value, int bytesOfLength) {
        int length = (int) Counter.number(value, bytesOfLength);
        ByteBuffer bytes = value.slice(value.position(), length);
        value.position(value.position() + length);
        return bytes;
    }

    /** The value as it now is; empty if there is nothing to keep. */
    public byte[] encode() {
        BanState ban = account.banState();
        account.chain().forEach(counter -> keep(counter.rate.shape, counter));
        keep(OPEN_CHARGES, ban.openCharges);
        parts.values().removeIf(part -> part.idleFromMicros <= now);
        while (parts.size() > Account.MOST_COUNTERS) {
            parts.values().remove(Collections.min(parts.values(), Comparator.comparingLong(Part::idleFromMicros)));
        }
        idleFromMicros = ban.bannedUntilMicros;
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        value.write(FORMAT);
        Counter.write(value, Math.max(0, ban.bannedUntilMicros), 7);
        Counter.write(value, Math.max(0, ban.lastOpenedMicros), 7);
        value.write(parts.size());
        parts.forEach((name, part) -> {
            value.write(name.length());
            value.writeBytes(name.getBytes(US_ASCII));
            Counter.write(value, part.idleFromMicros, 7);
            byte[] bytes = new byte[part.value.limit()];
            part.value.get(0, bytes);
            Counter.write(value, bytes.length, 4);
            value.writeBytes(bytes);
            idleFromMicros = Math.max(idleFromMicros, part.idleFromMicros);
        });
        leaseEnds.forEach((holder, end) -> {
            Counter.write(value, holder, 7);
            Counter.write(value, end, 7);
            idleFromMicros = Math.max(idleFromMicros, end);
        });
        return idleFromMicros > now ? value.toByteArray() : new byte[0];
    }

    /** A counter that was only looked at keeps its time, which a faster plan would shorten. */
    private void keep(String name, Counter counter) {
        ByteBuffer value = ByteBuffer.wrap(counter.encode());
        Part before = parts.get(name);
        if (before == null || !before.value.equals(value)) {
            parts.put(name, new Part(counter.idleFrom(now), value));
        }
    }

    /** From when the value of the latest {@link #encode} says no more than none. */
    public long idleFromMicros() {
        return idleFromMicros;
    }

    private Account withCounters(CompiledRate[] rates) {
        for (CompiledRate rate : rates) {
            Part part = parts.get(rate.shape);
            if (part != null && account.stored(rate) == null) {
                account.keep(Counter.decode(rate, part.value.duplicate()), now);
            }
        }
        return account;
    }

    /** How a store has a call's charges ended, its slots leased and its notices given. */
    public record Terms(Settler settler, long leaseMicros, ObjIntConsumer<PolicyResult> notices) {}

    /** Decides a call's requests, each on its account. Slots are taken under {@code holder}. */
    public static PolicyResult[] decide(
            Function<PermitRequest, StoredAccount> accounts,
            PermitRequest[] permitRequests,
            boolean spend,
            long holder,
            Terms terms) {
        long now = accounts.apply(permitRequests[0]).now;
        PolicyResult[] results = SlotResult.decide(
                permitRequests,
                spend,
                asked -> accounts.apply(asked).leaseEnds.size(),
                (some, spendSome) -> Account.decide(
                        Stream.of(some)
                                .map(asked -> accounts.apply(asked).withCounters(asked.rates))
                                .toArray(Account[]::new),
                        some,
                        spendSome,
                        now,
                        terms.settler));
        for (int i = 0; spend && i < results.length; i++) {
            PermitRequest asked = permitRequests[i];
            StoredAccount stored = accounts.apply(asked);
            if (asked.takesSlot() && results[i].isCharged()) {
                stored.leaseEnds.put(holder, now + Math.min(terms.leaseMicros, asked.policy.maxHoldMicros));
            }
            stored.account.giveNotices(results[i], now, terms.notices);
        }
        return results;
    }

    /** Makes a change, and returns the state that it leaves. */
    public PolicyResult apply(Change change, Terms terms) {
        PermitRequest caller = change instanceof UnsentUsage unsent
                ? unsent.caller().withRates(unsent.charges().keySet().toArray(CompiledRate[]::new))
                : change.caller();
        withCounters(caller.rates);
        if (change instanceof Change.Settle settle) {
            account.settle(settle.charge(), settle.settlement(), now);
        } else if (change instanceof UnsentUsage unsent) {
            account.addUnsent(unsent, now);
        } else if (change instanceof Change.Ban ban) {
            account.ban(now, ban.micros());
        } else if (change instanceof Change.Reset) {
            account = new Account(DATES);
            parts.clear();
        } else if (change instanceof Change.Release release) {
            leaseEnds.remove(release.holder());
        } else if (change instanceof Change.Renew renew) {
            renew.leases().forEach((holder, lease) -> leaseEnds.put(holder, now + lease));
        }
        PolicyResult state = account.look(caller, now);
        if (change instanceof UnsentUsage
                || (change instanceof Change.Settle settle
                        && settle.settlement().overrun() > 0)) {
            account.giveNotices(state, now, terms.notices);
        }
        return state;
    }
}
