package dev.weir.jdbc.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.usage.SharedUsage;
import dev.weir.internal.usage.UsageStore;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Usage by day in a database: a row of {@code weir_usage} for each caller and day, and a receipt for each node's
 * batches.
 */
public final class SqlUsage implements UsageStore {
    private static final int MOST_DROPPED_AT_ONCE = 500;

    /** Usage by day in a database, beside counters that are elsewhere. */
    public record Beside(SharedUsage book, Runnable close) {}

    private final Database database;

    private SqlUsage(Database database) {
        this.database = database;
    }

    static SharedUsage bookIn(Database database, MicroClock clock) {
        return new SharedUsage(
                new SqlUsage(database), clock, database.options.memory().bytesOfUsage(), database.health.warnings);
    }

    /**
     * Waits for one attempt to connect, and throws {@link IllegalArgumentException} if the database turns Weir away.
     */
    public static Beside openBeside(Backend counters, Connections connections, StoreOptions options) {
        StoreHealth health = new StoreHealth("jdbc", counters.health().warnings);
        Database database = new Database(
                connections,
                options,
                health,
                new Breaker(health, "usage by day waits on this node", "usage by day is sent"),
                LongUnaryOperator.identity());
        try {
            health.requireSoundConnection();
        } catch (IllegalArgumentException e) {
            database.close();
            throw e;
        }
        SharedUsage book = bookIn(database, counters.clock());
        if (counters.shared().usage() instanceof SharedUsage before) {
            book.takeOverFrom(before);
        }
        return new Beside(book, () -> {
            book.close();
            database.close();
        });
    }

    /** A day's totals and its receipts have the same group, each in their own table. */
    private Topic dayOf(String policyId, LocalDate day) {
        return Topic.of(database, "usage:" + policyId + ":" + day);
    }

    private Topic ledgerOf(String policyId) {
        return Topic.of(database, "usage:" + policyId + ":ledger");
    }

    @Override
    public int pages() {
        return 1;
    }

    /** A receipt is the number of a node's latest batch, a space, and how many it has added. */
    private static long[] receipt(String text) {
        return text.isEmpty()
                ? new long[2]
                : Stream.of(text.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    }

    @Override
    public void add(String policyId, Batch batch) {
        Topic day = dayOf(policyId, batch.day());
        Map<RowId, String> callers = new HashMap<>();
        Map<RowId, Long> added = new HashMap<>();
        batch.permits().forEach((caller, permits) -> {
            String name = caller.toString();
            RowId id = day.id().member(name);
            callers.put(id, name);
            added.merge(id, permits, SqlUsage::sum);
        });
        database.await(transaction -> {
            long[] receipt = receipt(day.lock(transaction, batch.node()));
            if (receipt[0] >= batch.number()) {
                return true;
            }
            transaction.lock(Table.USAGE, callers.keySet());
            Map<RowId, List<?>> rows = new HashMap<>();
            transaction.query(
                    "SELECT id, used FROM weir_usage WHERE id IN " + Dialect.marks(callers.size()),
                    callers.keySet(),
                    row -> {
                        RowId id = RowId.of(row.getBytes(1));
                        rows.put(
                                id,
                                List.of(
                                        database.options.namespace(),
                                        policyId,
                                        batch.day(),
                                        requireNonNull(callers.get(id)),
                                        sum(row.getLong(2), requireNonNull(added.get(id)))));
                    });
            transaction.put(Table.USAGE, rows);
            return day.put(transaction, batch.node(), Topic.FOREVER, batch.number() + " " + (receipt[1] + 1));
        });
    }

    /** One caller's total may pass 63 bits, which is no reason to fail the others. */
    private static long sum(long used, long added) {
        return added > 0 && used + added < used ? Long.MAX_VALUE : used + added;
    }

    @Override
    public long read(String policyId, LocalDate date, Consumer<Map<String, Long>> parts) {
        Topic day = dayOf(policyId, date);
        long batches = database.await(day::texts).values().stream()
                .mapToLong(text -> receipt(text)[1])
                .sum();
        for (RowId after = day.id().beforeMembers(); ; ) {
            NavigableMap<RowId, Map.Entry<String, Long>> page = pageAfter(after, day);
            parts.accept(page.values().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum, TreeMap::new)));
            if (page.size() < Transaction.MOST_ROWS) {
                return batches;
            }
            after = page.lastKey();
        }
    }

    /** Each page has its own transaction, so a slow download holds nothing in the database. */
    private NavigableMap<RowId, Map.Entry<String, Long>> pageAfter(RowId after, Topic day) {
        return database.await(transaction -> {
            NavigableMap<RowId, Map.Entry<String, Long>> page = new TreeMap<>();
            transaction.query(
                    "SELECT id, caller, used FROM weir_usage WHERE id > ? AND id <= ? ORDER BY id LIMIT "
                            + Transaction.MOST_ROWS,
                    List.of(after, day.id().afterMembers()),
                    row -> page.put(RowId.of(row.getBytes(1)), Map.entry(row.getString(2), row.getLong(3))));
            return page;
        });
    }

    @Override
    public boolean dropSome(String policyId, LocalDate date) {
        RowId day = dayOf(policyId, date).id();
        return database.await(transaction -> {
            for (Table table : List.of(Table.USAGE, Table.ENTRY)) {
                List<RowId> ids = transaction.ids(
                        "SELECT id FROM " + table + " WHERE id > ? AND id <= ? ORDER BY id LIMIT "
                                + MOST_DROPPED_AT_ONCE,
                        day.beforeMembers(),
                        day.afterMembers());
                if (!ids.isEmpty()) {
                    transaction.delete(table, ids, "TRUE");
                    return false;
                }
            }
            return true;
        });
    }

    @Override
    public Map<String, String> ledger(String policyId) {
        return database.await(ledgerOf(policyId)::texts);
    }

    @Override
    public void enter(String policyId, String name, String text, long nowMillis) {
        Topic ledger = ledgerOf(policyId);
        database.await(transaction -> {
            Map<RowId, List<?>> rows = new HashMap<>();
            if (ledger.get(transaction, List.of(SINCE), 0).isEmpty()) {
                ledger.write(rows, SINCE, Topic.FOREVER, Long.toString(nowMillis));
            }
            ledger.write(rows, name, text.isEmpty() ? 0 : Topic.FOREVER, text);
            transaction.put(Table.ENTRY, rows);
            return true;
        });
    }
}
