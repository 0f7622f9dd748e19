package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.caller.KeyResolver;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.engine.EngineLimiter;
import dev.weir.internal.store.Backend;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Threads;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.memory.internal.MemoryBackend;
import dev.weir.redis.internal.Connector;
import dev.weir.redis.internal.RedisBackend;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An application's one engine. The first adapter to {@link #join} starts it, and stops it again when it leaves. */
public final class Weir {
    private static final Duration OVERRIDES_EVERY = Duration.ofSeconds(2);
    private static final Duration QUICKEST_REFRESH = Duration.ofMillis(100);

    private static volatile @Nullable Weir running;

    /** An adapter's hold on the engine. */
    public record Member(Weir weir, boolean started) implements AutoCloseable {
        @Override
        public void close() {
            if (started) {
                leave(weir);
            }
        }
    }

    public final Engine engine;
    public final RateLimiter limiter;
    public final Components components;
    public final LiveSettings settings;

    private final ScheduledExecutorService chores = Threads.single("weir-chores");
    private final Deque<Runnable> stops = new ArrayDeque<>();
    private final Map<Class<?>, Object> services = new ConcurrentHashMap<>();
    private final ThrottledLog choreFailures = new ThrottledLog();

    private Weir(Components components, List<AnnotatedPolicy> annotations) {
        this.components = components;
        Sources sources = Sources.of(Thread.currentThread().getContextClassLoader());
        Map<String, KeyResolver> resolvers = resolvers(components);
        List<ConfigEntry> entries = sources.entries();
        Settings first = SettingsReader.read(entries, annotations, resolvers.keySet());
        this.engine = Engine.metered(openStore(first.fixed()), components.all(RateLimitListener.class));
        this.limiter = new EngineLimiter(engine, () -> {});
        this.settings = new LiveSettings(sources, entries, first, annotations, resolvers, engine);
        RefusalSummary summary = new RefusalSummary();
        every(() -> Duration.ofMinutes(1), () -> summary.log(engine.policies()));
    }

    private static Map<String, KeyResolver> resolvers(Components components) {
        Map<String, KeyResolver> byName = new HashMap<>();
        for (KeyResolver resolver : components.all(KeyResolver.class)) {
            String name = Text.canonical(resolver.name());
            if (byName.put(name, resolver) != null
                    || List.of("global", "ip", "user", "department").contains(name)) {
                throw new IllegalArgumentException(
                        "the KeyResolver " + resolver.getClass().getName() + " is named " + Text.quote(resolver.name())
                                + ", which is taken; choose another name");
            }
        }
        return byName;
    }

    private Backend openStore(Settings.Fixed fixed) {
        Optional<Store> produced = components.one(Store.class);
        if (produced.isPresent()) {
            return produced.get().backend();
        }
        Optional<Connector> connector = Optional.ofNullable(fixed.redisUrl())
                .map(Connector::toUrl)
                .or(() -> Optional.ofNullable(fixed.redisYaml()).map(Connector::toYaml))
                .or(() -> Connector.borrowing(components));
        if (connector.isEmpty()) {
            return new MemoryBackend(InstantSource.system(), fixed.redis().maxLocalKeys());
        }
        RedisBackend redis = new RedisBackend(connector.get(), fixed.redis());
        stops.push(redis::close);
        return redis;
    }

    /** Starts the engine unless it runs. Throws, with every problem in one message, if the settings are wrong. */
    public static synchronized Member join(Components components, List<AnnotatedPolicy> annotations) {
        Weir weir = running;
        boolean starts = weir == null;
        if (weir == null) {
            weir = new Weir(components, annotations);
            weir.start();
            running = weir;
        } else if (!annotations.isEmpty()) {
            weir.settings.declare(annotations);
        }
        return new Member(weir, starts);
    }

    /** Joins as a part of the servlet container, which finds components by {@code ServiceLoader} alone. */
    public static Member join() {
        return join(Components.services(Thread.currentThread().getContextClassLoader()), List.of());
    }

    private static synchronized void leave(Weir weir) {
        if (weir.equals(running)) {
            running = null;
            weir.stop();
        }
    }

    public static Weir current() {
        Weir weir = running;
        if (weir == null) {
            throw new IllegalStateException(
                    "Weir is not running: its application has not finished starting, or has stopped");
        }
        return weir;
    }

    private void start() {
        try {
            settings.refreshOverrides();
            every(() -> OVERRIDES_EVERY, settings::refreshOverrides);
            every(this::refreshPause, settings::refresh);
            ServiceLoader.load(Addon.class, Weir.class.getClassLoader())
                    .forEach(addon -> stops.push(addon.start(this)));
        } catch (RuntimeException | LinkageError e) {
            stop();
            throw e;
        }
        LOG.log(
                Level.INFO,
                "Weir counts " + engine.policies().size() + " policies in "
                        + engine.backend().health().kind + ".");
    }

    private Duration refreshPause() {
        Duration pause = settings.active().settings.refresh();
        return pause.isZero()
                ? Durations.ofMicros(Bounds.LONGEST_WAIT_MICROS)
                : Collections.max(List.of(pause, QUICKEST_REFRESH));
    }

    /** Repeats a task on the background thread until the engine stops. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
    public void every(Supplier<Duration> pause, Runnable task) {
        Runnable turn = () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                choreFailures.warn("A background task of Weir failed, and will run again", e);
            }
            every(pause, task);
        };
        try {
            chores.schedule(turn, pause.get().toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException stopped) {
            // The engine has stopped, and the task with it.
        }
    }

    /** Lets the adapters share one object of a type for the engine's lifetime. */
    public <T> T service(Class<T> type, Function<Weir, T> make) {
        return type.cast(services.computeIfAbsent(type, unused -> make.apply(this)));
    }

    private void stop() {
        Threads.stop(chores);
        stops.forEach(Runnable::run);
    }
}
