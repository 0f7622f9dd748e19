package dev.weir.internal.store;

import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Ends the wait for a future that would otherwise never complete. A remote store times its own calls, but a full heap
 * can make it lose one, or kill the thread that keeps the time. This counts seconds in which the JVM ran, so that a
 * pause ends no wait.
 */
final class Backstop {
    private record Pending(long dueSecond, Runnable giveUp) {}

    private final Map<CompletableFuture<?>, Pending> pending = new ConcurrentHashMap<>();
    private final long patienceSeconds;
    private final AtomicLong second = new AtomicLong();

    Backstop(Duration patience) {
        this.patienceSeconds = Durations.secondsUp(patience) + 1;
    }

    /** Returns the same future, which completes with {@code instead} if nothing else has completed it in time. */
    // The dependent stage only tidies up, and futures are equal by identity.
    @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
    <T> CompletableFuture<T> guard(CompletableFuture<T> future, Supplier<T> instead) {
        if (!future.isDone()) {
            pending.put(
                    future,
                    new Pending(second.get() + patienceSeconds, () -> future.completeAsync(instead, Runnable::run)));
            future.whenComplete((value, failure) -> pending.remove(future));
        }
        return future;
    }

    /** Call it once a second. Tells whether it had to end a wait. */
    boolean countSecond() {
        return giveUpUntil(second.incrementAndGet());
    }

    /** Gives what is under way some time to finish, and then ends every wait. */
    void drain(Duration patience) {
        Futures.await(CompletableFuture.allOf(pending.keySet().toArray(CompletableFuture<?>[]::new)), patience);
        giveUpUntil(Long.MAX_VALUE);
    }

    private boolean giveUpUntil(long dueSecond) {
        List<Pending> overdue = pending.values().stream()
                .filter(one -> one.dueSecond <= dueSecond)
                .toList();
        overdue.forEach(one -> one.giveUp.run());
        pending.values().removeAll(new HashSet<>(overdue));
        return !overdue.isEmpty();
    }
}
