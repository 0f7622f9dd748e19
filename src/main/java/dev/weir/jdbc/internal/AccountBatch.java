package dev.weir.jdbc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settler;
import dev.weir.internal.account.StoredAccount;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Operations that one transaction decides. It locks the rows that may change, reads them with the database's clock,
 * runs the operations on them in order, and writes those that have changed. Many calls of one caller cost one row.
 */
final class AccountBatch {
    /** An expiry is rounded up to this, so that most writes leave its index alone. */
    private static final long EXPIRY_STEP_MILLIS = Duration.ofMinutes(5).toMillis();

    /** {@code change} is null for a decision. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Operation(
            PermitRequest[] requests,
            List<RowId> ids,
            boolean writes,
            long holder,
            @Nullable Change change,
            long queuedMicros,
            CompletableFuture<PolicyResult[]> results) {}

    /** What is told once the transaction is committed: each operation's results, and the notices that fell due. */
    record Outcome(List<PolicyResult[]> results, List<Runnable> notices) {}

    final List<Operation> operations = new ArrayList<>();

    private final Set<RowId> read = new HashSet<>();
    private final Set<RowId> locked = new HashSet<>();

    void add(Operation operation) {
        operations.add(operation);
        read.addAll(operation.ids);
        if (operation.writes) {
            locked.addAll(operation.ids);
        }
    }

    boolean isFull() {
        return operations.size() >= Transaction.MOST_ROWS || read.size() >= Transaction.MOST_ROWS;
    }

    Outcome run(Transaction transaction, Settler settler, long leaseMicros) throws SQLException {
        transaction.lock(Table.ACCOUNT, locked);
        Map<RowId, byte[]> values = new HashMap<>();
        AtomicLong now = new AtomicLong();
        transaction.query(
                "SELECT id, state, 0 FROM weir_account WHERE id IN " + Dialect.marks(read.size())
                        + " UNION ALL SELECT NULL, NULL, " + transaction.dialect.clock,
                read,
                row -> {
                    byte[] id = row.getBytes(1);
                    if (id == null) {
                        now.set(transaction.micros(row.getLong(3)));
                    } else {
                        values.put(RowId.of(id), row.getBytes(2));
                    }
                });
        Map<RowId, StoredAccount> accounts = read.stream()
                .collect(Collectors.toMap(id -> id, id -> StoredAccount.decode(values.get(id), now.get())));
        List<Runnable> notices = new ArrayList<>();
        StoredAccount.Terms terms = new StoredAccount.Terms(
                settler, leaseMicros, (result, percent) -> notices.add(() -> result.giveNotice(percent)));
        List<PolicyResult[]> results = operations.stream()
                .map(operation -> run(operation, accounts, terms))
                .toList();

        Map<RowId, List<?>> changed = new HashMap<>();
        for (RowId id : locked) {
            StoredAccount account = requireNonNull(accounts.get(id));
            byte[] value = account.encode();
            if (!Arrays.equals(value, requireNonNullElse(values.get(id), new byte[0]))) {
                long expires = (account.idleFromMicros() / 1000 / EXPIRY_STEP_MILLIS + 1) * EXPIRY_STEP_MILLIS;
                changed.put(id, List.of(value.length == 0 ? 0L : expires, value));
            }
        }
        transaction.put(Table.ACCOUNT, changed);
        return new Outcome(results, notices);
    }

    private static PolicyResult[] run(
            Operation operation, Map<RowId, StoredAccount> accounts, StoredAccount.Terms terms) {
        List<PermitRequest> requests = Arrays.asList(operation.requests);
        Function<PermitRequest, StoredAccount> accountOf =
                asked -> requireNonNull(accounts.get(operation.ids.get(requests.indexOf(asked))));
        return operation.change == null
                ? StoredAccount.decide(accountOf, operation.requests, operation.writes, operation.holder, terms)
                : new PolicyResult[] {accountOf.apply(requests.get(0)).apply(operation.change, terms)};
    }
}
