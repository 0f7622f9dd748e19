package dev.weir.jdbc.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions one after another on a thread of its own, where no transaction of the application's can take them
 * in.
 *
 * <p>A driver or a pool can block that thread for any time, and an interrupt would close an H2 file. So nobody waits
 * for the thread. Another one calls {@link #tick}, and fails the jobs once the database has been silent for too long. A
 * pause of the JVM is one tick however long it is. A job that has failed in this way is never committed.
 */
final class Lane {
    private static final int MOST_TRIES = 4;

    /** It may run more than once, so it changes nothing but the database. */
    interface Work<T> {
        T run(Transaction transaction) throws SQLException;
    }

    private enum Stage {
        WORKING,
        COMMITTING,
        GIVEN_UP
    }

    private static final class Job<T> {
        final Work<T> work;
        final Duration patience;
        final Consumer<StoreFailure> onFailure;
        final CompletableFuture<T> result = new CompletableFuture<>();
        final AtomicReference<Stage> stage = new AtomicReference<>(Stage.WORKING);

        Job(Work<T> work, Duration patience, Consumer<StoreFailure> onFailure) {
            this.work = work;
            this.patience = patience;
            this.onFailure = onFailure;
        }

        void fail(StoreFailure failure) {
            Stage before = stage.getAndSet(Stage.GIVEN_UP);
            if (before != Stage.GIVEN_UP && !result.isDone()) {
                onFailure.accept(failure);
                result.completeExceptionally(before == Stage.COMMITTING ? failure : failure.unsent());
            }
        }

        void advance(Stage from, Stage to) {
            if (!stage.compareAndSet(from, to)) {
                throw silence();
            }
        }
    }

    private final Connections connections;
    private final Duration timeout;
    private final LongUnaryOperator clock;
    private final Scheduler thread;
    private final Queue<Job<?>> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong silentMicros = new AtomicLong();
    private volatile @Nullable Job<?> running;
    private volatile boolean isClosed;
    private @Nullable Connection kept;

    Lane(String name, Connections connections, Duration timeout, LongUnaryOperator clock) {
        this.connections = connections;
        this.timeout = timeout;
        this.clock = clock;
        this.thread = new Scheduler(name, MicroClock.SYSTEM);
    }

    private static StoreFailure silence() {
        return new StoreFailure(StoreFailure.Kind.OUTAGE, "no connection or no answer within the timeout", true);
    }

    /** The future fails with a {@link StoreFailure}, after {@code onFailure} has been told. */
    <T> CompletableFuture<T> submit(Work<T> work, Duration patience, Consumer<StoreFailure> onFailure) {
        if (isClosed) {
            return failedFuture(new StoreFailure(StoreFailure.Kind.ONE_CALL, "the store is closed", false));
        }
        Job<T> job = new Job<>(work, patience, onFailure);
        queue.add(job);
        thread.execute(this::runNext);
        return job.result;
    }

    /** Tells the lane that so much time has passed in which the JVM ran. */
    void tick(long micros) {
        Job<?> job = running;
        if (job != null && silentMicros.addAndGet(micros) > Durations.micros(job.patience)) {
            failAll(job);
        }
    }

    private void failAll(@Nullable Job<?> first) {
        for (Job<?> job = first == null ? queue.poll() : first; job != null; job = queue.poll()) {
            job.fail(silence());
        }
    }

    private void runNext() {
        Job<?> job = queue.poll();
        silentMicros.set(0);
        running = job;
        try {
            for (int tries = 1; job != null && !job.result.isDone() && job.stage.get() == Stage.WORKING; tries++) {
                attempt(job, tries);
            }
        } finally {
            running = null;
        }
    }

    /** What was not committed can go again. One more try is for a connection that was closed while it was idle. */
    private <T> void attempt(Job<T> job, int tries) {
        try {
            transact(job);
        } catch (SQLException e) {
            StoreFailure failure = SqlErrors.of(e, connections);
            boolean goesAgain = SqlErrors.wasUndone(e)
                    ? tries < MOST_TRIES
                    : tries == 1 && failure.kind != StoreFailure.Kind.SET_UP;
            if (!goesAgain || job.stage.get() != Stage.WORKING) {
                job.fail(failure);
            }
        } catch (StoreFailure e) {
            job.fail(e);
        } catch (RuntimeException | Error e) {
            job.fail(new StoreFailure(StoreFailure.Kind.ONE_CALL, connections.withoutSecrets(e.toString()), true));
            throw e;
        }
    }

    private <T> void transact(Job<T> job) throws SQLException {
        Connection connection = kept != null ? kept : connections.open();
        kept = null;
        boolean keeps = false;
        try {
            try (Transaction transaction = new Transaction(connection, timeout, job.patience, clock, () -> {
                job.advance(Stage.WORKING, Stage.WORKING);
                silentMicros.set(0);
            })) {
                transaction.begin();
                T result = job.work.run(transaction);
                job.advance(Stage.WORKING, Stage.COMMITTING);
                transaction.commit();
                silentMicros.set(0);
                job.result.complete(result);
            }
            keeps = connections.areOwn && !isClosed;
        } finally {
            if (keeps) {
                kept = connection;
            } else {
                close(connection);
            }
        }
    }

    private static void close(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.log(Level.DEBUG, "A connection failed as it was closed", e);
        }
    }

    /** Ends the thread, and waits for that. */
    void close() {
        isClosed = true;
        thread.stop();
        failAll(running);
        if (running == null && kept != null) {
            close(kept);
        }
    }
}
