package dev.weir.internal.support;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Weir's background threads. */
public final class Threads {
    private static final long LONGEST_STOP_MILLIS = 15_000;

    /** Remembers its thread, because an executor counts as terminated a moment before its thread has ended. */
    private static final class OneThread implements ThreadFactory {
        private final String name;
        private volatile @Nullable Thread thread;

        OneThread(String name) {
            this.name = name;
        }

        @Override
        public Thread newThread(Runnable task) {
            Thread made = new Thread(null, task, name, 0, false);
            made.setDaemon(true);
            thread = made;
            return made;
        }
    }

    private Threads() {}

    public static ScheduledExecutorService single(String name) {
        ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1, new OneThread(name));
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        return executor;
    }

    /** Lets an executor of {@link #single} finish what is due, and waits for its thread to end. */
    public static void stop(ExecutorService executor) {
        executor.shutdown();
        Thread thread = ((OneThread) ((ScheduledThreadPoolExecutor) executor).getThreadFactory()).thread;
        try {
            if (thread != null) {
                thread.join(LONGEST_STOP_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
