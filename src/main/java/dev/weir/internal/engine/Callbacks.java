package dev.weir.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.support.Scheduler;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run the application's code when a store answers, so that none of it runs on a store's own thread.
 * They start when needed and end when idle. A fork-join pool, because it adds a thread when a callback waits for a
 * future, where a fixed pool could be left waiting for itself.
 */
final class Callbacks implements Executor {
    private final ClassLoader application = Thread.currentThread().getContextClassLoader();
    private final Set<Thread> threads = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private @Nullable ForkJoinPool pool;
    private CompletableFuture<?> lastInOrder = completedFuture(true);

    @Override
    public synchronized void execute(Runnable task) {
        if (pool == null) {
            pool = new ForkJoinPool(
                    Math.max(2, Runtime.getRuntime().availableProcessors()), this::newThread, null, true);
        }
        pool.execute(task);
    }

    /** Runs a task after all earlier ones that were given to this method. */
    synchronized void executeInOrder(Runnable task) {
        lastInOrder = lastInOrder.whenCompleteAsync((done, failure) -> task.run(), this);
    }

    private ForkJoinWorkerThread newThread(ForkJoinPool owner) {
        ForkJoinWorkerThread thread = new ForkJoinWorkerThread(owner) {};
        thread.setName("weir-callbacks");
        thread.setContextClassLoader(application);
        threads.add(thread);
        return thread;
    }

    /** Lets the tasks finish, and waits for the threads to end. A later task starts others. */
    void stop() {
        synchronized (this) {
            if (pool != null) {
                pool.shutdown();
            }
            pool = null;
        }
        // The pool ends only when all its tasks have, so a callback that closes the limiter cannot wait for that.
        if (!threads.contains(Thread.currentThread())) {
            List.copyOf(threads).forEach(Scheduler::awaitEnd);
        }
    }
}
