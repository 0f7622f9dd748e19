package dev.weir.jdbc.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settler;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.RemoteBackend;
import dev.weir.internal.store.RemoteStore;
import dev.weir.internal.store.Shared;
import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.usage.SharedUsage;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The accounts in a database. An operation leaves at once if no transaction is under way, and otherwise with all the
 * others when that ends. So a lone caller never waits for company, and the batches grow with the load.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in an operation's own future.
public final class SqlCounters implements RemoteStore {
    private final Database database;
    private final Settler settler;
    private final Consumer<PolicyResult> learner;
    private final SharedUsage usage;
    private final Shared shared;
    private final Queue<AccountBatch.Operation> inbox = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean isBusy = new AtomicBoolean();

    private SqlCounters(Database database, MicroClock clock, Settler settler, Consumer<PolicyResult> learner) {
        this.database = database;
        this.settler = settler;
        this.learner = learner;
        this.usage = SqlUsage.bookIn(database, clock);
        this.shared = new Shared(new SqlOverrides(database), usage, new SqlBoard(database));
    }

    /** Opens a store, and waits for one attempt to connect. */
    public static Backend open(Connections connections, StoreOptions options) {
        return open(connections, options, InstantSource.system(), LongUnaryOperator.identity());
    }

    static Backend open(
            Connections connections, StoreOptions options, InstantSource localClock, LongUnaryOperator storeClock) {
        StoreHealth health = new StoreHealth("jdbc");
        MemoryBackend local = new MemoryBackend(localClock, options.memory(), health);
        Database database = new Database(connections, options, health, new Breaker(health), storeClock);
        return new RemoteBackend(
                options, local, (settler, learner) -> new SqlCounters(database, local.clock(), settler, learner));
    }

    @Override
    public CompletableFuture<PolicyResult[]> decide(PermitRequest[] turn, boolean spend, long holder) {
        return turn.length == 0 ? completedFuture(new PolicyResult[0]) : add(turn, spend, holder, null);
    }

    @Override
    public CompletableFuture<?> apply(Change change) {
        return add(new PermitRequest[] {change.caller()}, true, 0, change);
    }

    private CompletableFuture<PolicyResult[]> add(
            PermitRequest[] requests, boolean writes, long holder, @Nullable Change change) {
        StoreFailure outage = database.outage();
        if (outage != null) {
            return failedFuture(outage);
        }
        List<RowId> ids = Stream.of(requests)
                .map(asked -> RowId.of(
                        database.options.namespace(), PolicyCaller.of(asked).toString()))
                .toList();
        CompletableFuture<PolicyResult[]> results = new CompletableFuture<>();
        inbox.add(new AccountBatch.Operation(requests, ids, writes, holder, change, MicroClock.SYSTEM.now(), results));
        sendUnlessBusy();
        return results;
    }

    private void sendUnlessBusy() {
        if (inbox.isEmpty() || !isBusy.compareAndSet(false, true)) {
            return;
        }
        CompletableFuture<?> sent = completedFuture(true).thenCompose(unused -> send(nextBatch()));
        sent.whenComplete((done, failure) -> {
            isBusy.set(false);
            sendUnlessBusy();
        });
    }

    private AccountBatch nextBatch() {
        AccountBatch batch = new AccountBatch();
        long tooOld = MicroClock.SYSTEM.now() - Durations.micros(database.options.longestBacklog());
        for (AccountBatch.Operation next; !batch.isFull() && (next = inbox.poll()) != null; ) {
            StoreFailure outage = database.outage();
            if (outage != null) {
                next.results().completeExceptionally(outage);
            } else if (next.queuedMicros() < tooOld) {
                next.results()
                        .completeExceptionally(new StoreFailure(
                                StoreFailure.Kind.ONE_CALL,
                                "more calls are queued than the database has time for",
                                false));
            } else {
                batch.add(next);
            }
        }
        return batch;
    }

    private CompletableFuture<Boolean> send(AccountBatch batch) {
        if (batch.operations.isEmpty()) {
            return completedFuture(true);
        }
        long leaseMicros = Durations.micros(database.options.lease());
        return database.decide(transaction -> batch.run(transaction, settler, leaseMicros))
                .thenAccept(outcome -> deliver(batch, outcome))
                .handle((done, failure) -> {
                    if (failure != null) {
                        batch.operations.forEach(
                                operation -> operation.results().completeExceptionally(Futures.unwrap(failure)));
                    }
                    return true;
                });
    }

    private void deliver(AccountBatch batch, AccountBatch.Outcome outcome) {
        outcome.notices().forEach(Runnable::run);
        for (int i = 0; i < batch.operations.size(); i++) {
            PolicyResult[] results = outcome.results().get(i);
            Stream.of(results).forEach(learner);
            batch.operations.get(i).results().complete(results);
        }
    }

    @Override
    public boolean isUpFor(PermitRequest permitRequest) {
        return database.health.isUp();
    }

    @Override
    public Shared shared() {
        return shared;
    }

    @Override
    public void close() {
        usage.close();
        database.close();
    }
}
