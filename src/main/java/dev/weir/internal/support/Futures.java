package dev.weir.internal.support;

import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimiterUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the blocking methods meet the futures underneath them. */
public final class Futures {
    private Futures() {}

    /** Waits, and throws the future's own failure. An interrupt is kept for later: it must not lift a limit. */
    public static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** A stage's failure, without the wrapper that it gains on its way along a chain. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException ? requireNonNullElse(failure.getCause(), failure) : failure;
    }

    /** Completes a future as another has completed, and tells whether it was still open. */
    public static <T> boolean complete(CompletableFuture<T> future, T value, @Nullable Throwable failure) {
        return failure == null ? future.complete(value) : future.completeExceptionally(unwrap(failure));
    }

    /** Waits for some time, and tells whether the future has completed, in whatever way. */
    public static boolean await(CompletableFuture<?> future, Duration longest) {
        try {
            future.get(longest.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // The caller looks at the future itself.
        }
        return future.isDone();
    }

    /** Waits for a store's reply, on a thread that serves no limited call. */
    public static <T> T replyOf(CompletableFuture<T> reply) {
        if (!await(reply, Duration.ofMinutes(1)) || reply.isCompletedExceptionally()) {
            throw new RateLimiterUnavailableException(
                    "The rate limiter's store does not answer.",
                    reply.handle((value, failure) -> failure).getNow(null));
        }
        return reply.join();
    }

    public static CompletableFuture<?> all(List<CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** A step's future, which also holds what the step throws. */
    public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
