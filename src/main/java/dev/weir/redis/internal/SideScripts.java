package dev.weir.redis.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Runs the scripts of features that decide no call, and that need permissions of their own. */
interface SideScripts {
    /** The future fails with a {@link StoreFailure}. */
    CompletableFuture<List<String>> run(String feature, Script script, List<Object> keys, Object... arguments);

    /** Waits for a reply, on a thread that serves no limited call. */
    static List<String> await(CompletableFuture<List<String>> reply) {
        if (!Futures.await(reply, Duration.ofMinutes(1)) || reply.isCompletedExceptionally()) {
            throw new RateLimiterUnavailableException(
                    "The rate limiter's store does not answer.",
                    reply.handle((value, failure) -> failure).getNow(null));
        }
        return reply.join();
    }

    /** Reads a whole hash. A page is the next cursor, and then fields and values in turn. A field may come twice. */
    static void scan(Function<String, CompletableFuture<List<String>>> pageAt, BiConsumer<String, String> found) {
        String cursor = "0";
        do {
            List<String> page = await(pageAt.apply(cursor));
            cursor = page.get(0);
            for (int i = 1; i + 1 < page.size(); i += 2) {
                found.accept(page.get(i), page.get(i + 1));
            }
        } while (!cursor.equals("0"));
    }
}
