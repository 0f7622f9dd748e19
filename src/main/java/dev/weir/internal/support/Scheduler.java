package dev.weir.internal.support;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on one background thread, which exists only while there are tasks.
 *
 * <p>The JDK's scheduler lacks two things that Weir needs. This one follows any clock, so that a test can move time
 * for a waiting call. And it outlives a full heap: an {@code OutOfMemoryError} ends neither the thread nor a repeated
 * task, because a task goes back into the queue before it runs, into the place that it just left.
 */
public final class Scheduler {
    private static final long IDLE_MICROS = 5_000_000;
    private static final long JUMP_CHECK_MICROS = 5_000;
    private static final long LONGEST_STOP_MILLIS = 15_000;

    /** A task in the queue. */
    public final class Task {
        private final Runnable work;
        private final @Nullable Supplier<Duration> pause;
        private long dueMicros;

        private Task(long dueMicros, Runnable work, @Nullable Supplier<Duration> pause) {
            this.dueMicros = dueMicros;
            this.work = work;
            this.pause = pause;
        }

        /** A run that has already begun goes on. */
        public void cancel() {
            synchronized (tasks) {
                tasks.remove(this);
            }
        }
    }

    private final String name;
    private final MicroClock clock;
    private final ClassLoader application = Thread.currentThread().getContextClassLoader();
    private final ThrottledLog failures = new ThrottledLog();
    private final Queue<Task> tasks = new PriorityQueue<>(Comparator.comparingLong(task -> task.dueMicros));
    private volatile @Nullable Thread thread;

    public Scheduler(String name, MicroClock clock) {
        this.name = name;
        this.clock = clock;
    }

    public Task at(long micros, Runnable work) {
        return add(new Task(micros, work, null));
    }

    public void execute(Runnable work) {
        at(Long.MIN_VALUE, work);
    }

    public Task every(Supplier<Duration> pause, Runnable work) {
        return add(new Task(clock.now() + Durations.micros(pause.get()), work, pause));
    }

    private Task add(Task task) {
        synchronized (tasks) {
            if (thread == null) {
                Thread made = new Thread(null, this::work, name, 0, false);
                made.setDaemon(true);
                made.setContextClassLoader(application);
                made.start();
                thread = made;
            }
            tasks.add(task);
            if (task.equals(tasks.peek())) {
                LockSupport.unpark(thread);
            }
        }
        return task;
    }

    private void work() {
        Throwable unreported = null;
        while (true) {
            try {
                Throwable failure = unreported;
                unreported = null;
                if (failure != null) {
                    failures.warn("A background task of Weir failed", failure);
                }
                if (!step()) {
                    return;
                }
            } catch (Throwable e) {
                // Even logging can fail while the heap is full, so it too is done inside the try.
                unreported = e;
            }
        }
    }

    /** Runs the first task or sleeps until it is due. Returns false when this thread is to end. */
    private boolean step() {
        Task first;
        long sleepMicros;
        synchronized (tasks) {
            if (!Thread.currentThread().equals(thread)) {
                return false;
            }
            first = tasks.peek();
            sleepMicros = first == null ? IDLE_MICROS : takeIfDue(first);
        }
        if (first != null && sleepMicros == 0) {
            first.work.run();
            return true;
        }
        // An interrupt that a task left behind would end every sleep at once.
        Thread.interrupted();
        LockSupport.parkNanos(sleepMicros * 1000);
        synchronized (tasks) {
            if (first == null && tasks.isEmpty() && Thread.currentThread().equals(thread)) {
                thread = null;
            }
        }
        return true;
    }

    /** Returns zero if the task is due, and otherwise how long to sleep. */
    private long takeIfDue(Task first) {
        long now = clock.now();
        if (first.dueMicros > now) {
            return Math.min(first.dueMicros - now, clock.canJump() ? JUMP_CHECK_MICROS : Long.MAX_VALUE / 1000);
        }
        long pauseMicros = first.pause == null ? 0 : Durations.micros(first.pause.get());
        tasks.remove();
        if (first.pause != null) {
            first.dueMicros = now + pauseMicros;
            tasks.add(first);
        }
        return 0;
    }

    /** Drops the tasks, and waits for the thread to end. A later task starts another. */
    public void stop() {
        Thread last;
        synchronized (tasks) {
            tasks.clear();
            last = thread;
            thread = null;
        }
        if (last != null) {
            LockSupport.unpark(last);
            awaitEnd(last);
        }
    }

    /** A container reports a thread that is still alive after an undeployment as a leak. */
    public static void awaitEnd(Thread thread) {
        try {
            if (!thread.equals(Thread.currentThread())) {
                thread.join(LONGEST_STOP_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
