package dev.weir.internal.usage;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import dev.weir.internal.support.Warnings;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Usage by day in a store that nodes share. Each node sums its calls up and sends the sums once a second. */
public final class SharedUsage implements UsageBook {
    private static final Duration SEND_EVERY = Duration.ofSeconds(1);
    private static final Duration LOOK_FOR_REPORTS_EVERY = Duration.ofMillis(200);
    private static final int MOST_LOOKS_FOR_REPORTS = 20;

    private record Book(UsageSender sender, OldUsage old) {}

    private final String node = Long.toHexString(new SecureRandom().nextLong());
    private final UsageStore store;
    private final InstantSource clock;
    private final long mostBytes;
    private final Warnings warnings;
    private final Map<String, Book> books = new ConcurrentHashMap<>();
    private final Scheduler rounds = new Scheduler("weir-usage", MicroClock.SYSTEM);
    private volatile @Nullable UsageStore earlier;

    /** {@code mostBytes} is the room for what cannot be sent in an outage. */
    public SharedUsage(UsageStore store, MicroClock clock, long mostBytes, Warnings warnings) {
        this.store = store;
        this.clock = clock::instant;
        this.mostBytes = mostBytes;
        this.warnings = warnings;
    }

    /** Has the days until this store began also read from where usage was kept before. */
    public void takeOverFrom(SharedUsage before) {
        earlier = before.store;
    }

    private Book bookOf(CompiledPolicy policy) {
        Book known = books.get(policy.id);
        return known != null
                ? known
                : books.computeIfAbsent(policy.id, id -> {
                    Book book = new Book(
                            new UsageSender(
                                    policy, store, node, clock, () -> mostBytes / Math.max(1, books.size()), warnings),
                            new OldUsage(store, this::dropSome));
                    rounds.every(
                            () -> SEND_EVERY,
                            () -> unlessDown(() -> {
                                book.sender.sendRound();
                                book.old.step(book.sender.policy, clock.instant());
                            }));
                    return book;
                });
    }

    private boolean dropSome(String policyId, LocalDate day) {
        UsageStore before = earlier;
        return store.dropSome(policyId, day) && (before == null || before.dropSome(policyId, day));
    }

    private static void unlessDown(Runnable step) {
        try {
            step.run();
        } catch (RateLimiterUnavailableException e) {
            LOG.log(Level.DEBUG, "Usage by day has to wait for its store", e);
        }
    }

    /** The store hears of this node before it serves anything, and so can miss it later. */
    @Override
    public void open(CompiledPolicy policy) {
        boolean isNew = !books.containsKey(policy.id);
        UsageSender sender = bookOf(policy).sender;
        sender.policy = policy;
        if (isNew) {
            unlessDown(sender::sendRound);
        }
    }

    @Override
    public void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits) {
        bookOf(policy).sender.unsent.add(day, caller, permits);
    }

    @Override
    public List<Gap> read(
            CompiledPolicy policy, LocalDate from, LocalDate to, BiConsumer<LocalDate, Map<String, Long>> parts) {
        Optional.ofNullable(books.get(policy.id)).ifPresent(book -> book.sender.sendRound());
        ZoneId zone = policy.definition.zone();
        Instant now = clock.instant();
        LocalDate lastSoFar = Collections.min(List.of(to, LocalDate.ofInstant(now, zone)));
        Ledger first = Ledger.read(store, policy.id, now);
        Ledger ledger = first;
        List<Gap> gaps = Gap.within(from, lastSoFar, ledger.gapsOfSilence(first, node, zone));
        for (int look = 0; !gaps.isEmpty() && look < MOST_LOOKS_FOR_REPORTS; look++) {
            LockSupport.parkNanos(LOOK_FOR_REPORTS_EVERY.toNanos());
            ledger = Ledger.read(store, policy.id, now);
            gaps = Gap.within(from, lastSoFar, ledger.gapsOfSilence(first, node, zone));
        }
        gaps.addAll(ledger.lastingGaps(zone));
        for (LocalDate day : from.datesUntil(to.plusDays(1)).toList()) {
            boolean isEarly = !day.isAfter(LocalDate.ofInstant(ledger.since(), zone));
            if (readDay(policy, day, isEarly ? earlier : null, part -> parts.accept(day, part))
                    < ledger.batchesOf(day)) {
                gaps.add(new Gap(day, day, "the store has lost usage that it had confirmed"));
            }
        }
        return Gap.within(from, to, gaps);
    }

    /** Of the days that two stores are read for, this one has only a part of the last, so that is held in memory. */
    private long readDay(
            CompiledPolicy policy, LocalDate day, @Nullable UsageStore before, Consumer<Map<String, Long>> parts) {
        if (before == null) {
            return store.read(policy.id, day, parts);
        }
        Map<String, Long> later = new TreeMap<>();
        long batches = store.read(policy.id, day, later::putAll);
        // Such a day is marked in any case.
        unlessDown(() -> before.read(policy.id, day, part -> {
            part.replaceAll((caller, used) -> used + requireNonNullElse(later.remove(caller), 0L));
            parts.accept(part);
        }));
        parts.accept(later);
        return batches;
    }

    public void close() {
        rounds.stop();
        books.values().forEach(book -> unlessDown(book.sender::stop));
    }
}
