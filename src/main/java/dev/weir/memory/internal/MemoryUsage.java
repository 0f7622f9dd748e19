package dev.weir.memory.internal;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Warnings;
import dev.weir.internal.usage.Gap;
import dev.weir.internal.usage.UsageBook;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Usage by day on one node, within a number of bytes. The oldest days make room for newer ones. */
final class MemoryUsage implements UsageBook {
    private static final class Book {
        final Instant since;
        final NavigableMap<LocalDate, Map<CallerId, Long>> days = new TreeMap<>();
        final NavigableSet<LocalDate> daysWithoutRoom = new TreeSet<>();
        CompiledPolicy policy;
        LocalDate lastExpired = LocalDate.MIN;

        Book(CompiledPolicy policy, Instant since) {
            this.policy = policy;
            this.since = since;
        }
    }

    private final Map<String, Book> books = new HashMap<>();
    private final MicroClock clock;
    private final long mostBytes;
    private final Warnings warnings;
    private final AtomicLong bytes = new AtomicLong();

    MemoryUsage(MicroClock clock, long mostBytes, Warnings warnings) {
        this.clock = clock;
        this.mostBytes = mostBytes;
        this.warnings = warnings;
    }

    long bytes() {
        return bytes.get();
    }

    private Book bookOf(CompiledPolicy policy) {
        Book book = books.computeIfAbsent(policy.id, id -> new Book(policy, clock.instant()));
        LocalDate oldestKept = book.policy.oldestKeptDay(clock);
        while (!book.days.isEmpty() && book.days.firstKey().isBefore(oldestKept)) {
            book.lastExpired = dropOldestDay(book);
        }
        book.daysWithoutRoom.headSet(book.lastExpired).clear();
        return book;
    }

    private LocalDate dropOldestDay(Book book) {
        Map.Entry<LocalDate, Map<CallerId, Long>> oldest = book.days.pollFirstEntry();
        bytes.addAndGet(-oldest.getValue().keySet().stream()
                .mapToLong(UsageBook::bytesOfTotal)
                .sum());
        return oldest.getKey();
    }

    @Override
    public synchronized void open(CompiledPolicy policy) {
        bookOf(policy).policy = policy;
    }

    @Override
    public synchronized void add(CompiledPolicy policy, LocalDate day, CallerId caller, long permits) {
        Book book = bookOf(policy);
        if (!book.days.getOrDefault(day, Map.of()).containsKey(caller)) {
            if (!makeRoomBefore(day)) {
                noteLoss(book, day);
                return;
            }
            bytes.addAndGet(UsageBook.bytesOfTotal(caller));
        }
        book.days.computeIfAbsent(day, unused -> new HashMap<>()).merge(caller, permits, Long::sum);
    }

    private boolean makeRoomBefore(LocalDate day) {
        while (bytes.get() >= mostBytes) {
            Book oldest = books.values().stream()
                    .filter(book -> book.days.lowerKey(day) != null)
                    .min(Comparator.comparing(book -> book.days.firstKey()))
                    .orElse(null);
            if (oldest == null) {
                return false;
            }
            noteLoss(oldest, dropOldestDay(oldest));
        }
        return true;
    }

    private void noteLoss(Book book, LocalDate day) {
        if (book.daysWithoutRoom.add(day)) {
            UsageBook.warnOfLoss(book.policy, warnings);
        }
    }

    @Override
    public List<Gap> read(
            CompiledPolicy policy, LocalDate from, LocalDate to, BiConsumer<LocalDate, Map<String, Long>> parts) {
        from.datesUntil(to.plusDays(1)).forEach(day -> {
            Map<String, Long> totals = new TreeMap<>();
            copyOf(policy, day).forEach((caller, permits) -> totals.put(caller.toString(), permits));
            parts.accept(day, totals);
        });
        return Gap.within(from, to, gapsOf(policy));
    }

    private synchronized Map<CallerId, Long> copyOf(CompiledPolicy policy, LocalDate day) {
        return new HashMap<>(bookOf(policy).days.getOrDefault(day, Map.of()));
    }

    private synchronized List<Gap> gapsOf(CompiledPolicy policy) {
        Book book = bookOf(policy);
        ZoneId zone = policy.definition.zone();
        List<Gap> gaps = new ArrayList<>(List.of(
                Gap.before(book.since, zone, "a restart forgets all usage in memory; this node"),
                new Gap(LocalDate.ofInstant(book.since, zone), book.lastExpired, Gap.DELETED)));
        book.daysWithoutRoom.forEach(day -> gaps.add(new Gap(day, day, Gap.NO_ROOM)));
        return gaps;
    }
}
