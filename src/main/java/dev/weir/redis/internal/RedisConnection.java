package dev.weir.redis.internal;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Scheduler;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.RedissonKeys;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.CommonOptions;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;

/**
 * A connected Redisson client, and the one thread that calls it. No container thread does, because Netty would leave
 * a thread-local on it that pins the application's class loader. Redisson never retries: a script whose reply was lost
 * may have run.
 */
final class RedisConnection {
    static final String ONE_SERVER = "Redis";
    static final String NO_MASTER = "A part of the Redis Cluster";

    /** Redisson's timer takes a pause of this JVM for Redis's silence, so it only frees what {@link Calls} gave up. */
    private static final Duration CLEAN_UP_AFTER = Duration.ofSeconds(10);

    final ScheduledExecutorService thread;
    final RScript scripts;

    /** Weir's own client has one connection to each server. An application's may spread the calls over a pool. */
    final boolean keepsOrder;

    /**
     * Whether one script's keys must share a hash tag. {@link Probe} finds that out for a Cluster or a proxy behind one
     * address.
     */
    volatile boolean slotted;

    private final RedissonClient client;
    private final Duration callTimeout;
    private final Runnable closer;
    private final Map<InetSocketAddress, String> masterNames = new ConcurrentHashMap<>();

    /** Null for the application's own client. */
    private final @Nullable HeldFlushes flushes;

    private volatile @Nullable Thread running;

    /** Null unless the client knows the masters of a Cluster. */
    private final @Nullable ConnectionManager masters;

    private RedisConnection(
            RedissonClient client,
            ScheduledExecutorService thread,
            Duration timeout,
            @Nullable HeldFlushes flushes,
            Runnable closer) {
        this.flushes = flushes;
        this.keepsOrder = flushes != null;
        this.client = client;
        this.thread = thread;
        this.closer = closer;
        this.callTimeout = timeout.multipliedBy(2).plus(CLEAN_UP_AFTER);
        this.slotted = client.getConfig().isClusterConfig();
        // Through the keys, because the application's client may be a CDI proxy.
        this.masters = slotted ? ((RedissonKeys) client.getKeys()).getConnectionManager() : null;
        this.scripts = client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .timeout(callTimeout)
                .retryAttempts(0));
        thread.execute(() -> running = Thread.currentThread());
    }

    /** The calling thread is the client's own event loop, so a decision changes threads only once each way. */
    static RedisConnection owning(Config config, Duration timeout) {
        HeldFlushes flushes = new HeldFlushes(config.getNettyHook());
        Redisson client = (Redisson) Redisson.create(new Config(config).setNettyHook(flushes));
        return new RedisConnection(client, client.getServiceManager().getGroup().next(), timeout, flushes, () -> {
            client.shutdown(0, 2, TimeUnit.SECONDS);
            // Netty's allocator needs this class in a finalizer, when Tomcat would refuse to load it and log that.
            Resources.hasClass("io.netty.util.concurrent.ConcurrentSkipListIntObjMultimap$EntryIterator");
        });
    }

    static RedisConnection borrowing(RedissonClient client, Duration timeout) {
        // A client that connects lazily blocks its first caller, which must not be the thread that keeps the time.
        ((RedissonKeys) client.getKeys()).getConnectionManager().getEntry(0);
        EventExecutor thread = new DefaultEventExecutor(new DefaultThreadFactory("weir-redis", true));
        return new RedisConnection(
                client,
                thread,
                timeout,
                null,
                () -> thread.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(3, TimeUnit.SECONDS));
    }

    /** A full heap can end the thread in such a way that its executor goes on taking tasks. */
    boolean hasLostItsThread() {
        Thread known = running;
        return known != null && !known.isAlive();
    }

    void runOnThread(Runnable task) {
        if (thread instanceof EventExecutor loop && loop.inEventLoop()) {
            task.run();
        } else {
            thread.execute(task);
        }
    }

    /** Call it on {@link #thread}. */
    void inOneWrite(Runnable commands) {
        if (flushes == null) {
            commands.run();
        } else {
            flushes.during(commands);
        }
    }

    boolean knowsMasters() {
        return masters != null;
    }

    /** Names the server that has a key, as the log calls it. */
    String serverOf(String key) {
        if (masters == null) {
            return ONE_SERVER;
        }
        MasterSlaveEntry master = masters.getEntry(RedisKeys.hashSlot(key));
        InetSocketAddress address = master == null ? null : master.getClient().getAddr();
        return address == null
                ? NO_MASTER
                : masterNames.computeIfAbsent(
                        address, at -> "The Redis master " + at.getHostString() + ":" + at.getPort());
    }

    /** Call it on {@link #thread}. */
    RRateLimiter rateLimiter(String name) {
        return client.getRateLimiter(
                CommonOptions.name(name).timeout(callTimeout).retryAttempts(0));
    }

    void close() {
        closer.run();
        // Netty reports the end of its thread a moment before the thread has ended.
        Thread known = running;
        if (known != null) {
            Scheduler.awaitEnd(known);
        }
    }

    static boolean isNettyThread() {
        return Thread.currentThread() instanceof FastThreadLocalThread;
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
