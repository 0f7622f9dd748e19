package dev.weir.caller.internal;

import org.jspecify.annotations.Nullable;

/** The request that this thread works for. It is set only for the length of a filter or a task, so no pool keeps it. */
public final class CurrentRequest {
    /** Puts back what the thread worked for before. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private static final ThreadLocal<@Nullable Request> CURRENT = new ThreadLocal<>();

    private CurrentRequest() {}

    public static @Nullable Request get() {
        return CURRENT.get();
    }

    /** The current request, for a task that another thread will run. */
    public static @Nullable Request carried() {
        Request request = CURRENT.get();
        return request == null ? null : request.carried();
    }

    public static Scope enter(@Nullable Request request) {
        Request outer = CURRENT.get();
        replace(request);
        return () -> replace(outer);
    }

    /** For where the start and the end of a request are two callbacks, and no scope can span them. */
    public static void replace(@Nullable Request request) {
        // Removing the entry would cost each request a weak reference, and an empty one holds nothing of the
        // application.
        CURRENT.set(request);
    }

    public static Runnable bind(@Nullable Request request, Runnable task) {
        return () -> {
            try (Scope scope = enter(request)) {
                task.run();
            }
        };
    }
}
