package dev.weir.redis.internal;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Threads;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.CommonOptions;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;

/**
 * A connected Redisson client, and the one thread that calls it. No container thread does, because Netty would leave
 * a thread-local on it that pins the application's class loader. Nothing is ever retried: a script whose reply was
 * lost may have run.
 */
final class RedisConnection {
    private static final Duration LEAST_CALL_TIMEOUT = Duration.ofSeconds(1);

    final Executor thread;
    final boolean cluster;

    private final RedissonClient client;
    private final RScript scripts;
    private final Duration callTimeout;
    private final Runnable closer;

    private RedisConnection(
            RedissonClient client, Executor thread, boolean cluster, Duration timeout, Runnable closer) {
        this.client = client;
        this.thread = thread;
        this.cluster = cluster;
        this.closer = closer;
        // Callers keep their own deadline. This one only frees the place of a call that will never be answered.
        this.callTimeout = Collections.max(List.of(timeout, LEAST_CALL_TIMEOUT));
        this.scripts = client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .timeout(callTimeout)
                .retryAttempts(0));
    }

    /** The calling thread is the client's own event loop, so a decision changes threads only once each way. */
    static RedisConnection owning(Config config, Duration timeout) {
        Redisson client = (Redisson) Redisson.create(config);
        Executor loop = client.getServiceManager().getGroup().next();
        return new RedisConnection(client, loop, RedissonVersions.isCluster(client), timeout, () -> {
            client.shutdown(0, 2, TimeUnit.SECONDS);
            // Netty's allocator needs this class in a finalizer, when Tomcat would refuse to load it and log that.
            Resources.hasClass("io.netty.util.concurrent.ConcurrentSkipListIntObjMultimap$EntryIterator");
        });
    }

    static RedisConnection borrowing(RedissonClient client, Duration timeout) {
        boolean cluster = client.getConfig().isClusterConfig();
        ExecutorService thread = Threads.single("weir-redis");
        return new RedisConnection(client, thread, cluster, timeout, () -> Threads.stop(thread));
    }

    /** Like {@link #thread}, but a task from that very thread does not queue. */
    Executor atOnceIfOnThread() {
        return thread instanceof EventExecutor loop && loop.inEventLoop() ? Runnable::run : thread;
    }

    /** Runs a script on the master of its first key. Call it on {@link #thread}. */
    <T> CompletionStage<T> eval(Script script, RScript.ReturnType type, List<Object> keys, Object... arguments) {
        String route = (String) keys.get(0);
        return scripts.<T>evalShaAsync(route, RScript.Mode.READ_WRITE, script.sha(), type, keys, arguments)
                .exceptionallyCompose(failure -> RedisFailure.says(failure, "NOSCRIPT")
                        ? scripts.<T>evalAsync(route, RScript.Mode.READ_WRITE, script.source(), type, keys, arguments)
                        : CompletableFuture.failedFuture(failure));
    }

    /** Call it on {@link #thread}. */
    RRateLimiter rateLimiter(String name) {
        return client.getRateLimiter(
                CommonOptions.name(name).timeout(callTimeout).retryAttempts(0));
    }

    /** Starts a call on {@link #thread} and waits for it. An interrupt is kept for later: the wait is short. */
    <T> T await(Supplier<CompletionStage<T>> call, long deadlineNanos) throws RedisFailure {
        boolean interrupted = false;
        try {
            Future<T> answer = CompletableFuture.supplyAsync(call, thread).thenCompose(stage -> stage);
            while (true) {
                try {
                    return answer.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (ExecutionException | RejectedExecutionException e) {
            throw RedisFailure.of(e);
        } catch (TimeoutException e) {
            throw RedisFailure.timeout();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void close() {
        closer.run();
    }

    /** Netty reports a shutdown on a shared thread that lingers for a second, which a container takes for a leak. */
    static void awaitNettyQuiet() {
        try {
            GlobalEventExecutor.INSTANCE.awaitInactivity(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IllegalStateException neverStarted) {
            // Then there is nothing to wait for.
        }
    }
}
