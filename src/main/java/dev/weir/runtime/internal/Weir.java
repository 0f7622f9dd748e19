package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.CurrentRequest;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.SettingsReader;
import dev.weir.config.internal.Sources;
import dev.weir.internal.api.EngineLimiter;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.overload.Shedder;
import dev.weir.internal.path.Routes;
import dev.weir.internal.support.Bounds;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Errors;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Scheduler;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.ThrottledLog;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** An application's one engine, with its store, settings and background tasks. */
public final class Weir {
    private static final Duration OVERRIDES_EVERY = Duration.ofSeconds(2);
    private static final Duration QUICKEST_REFRESH = Duration.ofMillis(100);

    public final Engine engine;
    public final RateLimiter limiter;
    public final Components components;
    public final LiveSettings settings;
    public final LiveCallerOverrides callerOverrides;
    public final Routes routes = new Routes();
    public final Shedder shedder = new Shedder(MicroClock.SYSTEM::now);
    public final ThrottledLog overloadLog = new ThrottledLog();

    private final Scheduler chores = new Scheduler("weir-chores", MicroClock.SYSTEM);
    private final Deque<Runnable> stops;
    private final Map<Class<?>, Object> services = new ConcurrentHashMap<>();

    private Weir(Sources sources, Components components, List<AnnotatedPolicy> annotations, Deque<Runnable> stops) {
        this.components = components;
        this.stops = stops;
        Map<String, KeyResolver> resolvers = resolvers(components);
        Errors.throwIfAny(sources.errors());
        List<ConfigEntry> entries = sources.entries(annotations);
        Settings first =
                SettingsReader.read(entries, annotations, resolvers.keySet()).checked();
        List<RateLimitListener> listeners = components.all(RateLimitListener.class);
        Stores stores = Stores.open(first.fixed(), components);
        Engine made = new Engine(stores.counters(), stores.usage(), listeners);
        stops.push(() -> made.close(stores.close()));
        MissingParts missingParts = new MissingParts(made, stores.isMemoryByDefault(), components.hasClaims());
        Errors.throwIfAny(missingParts.in(first));
        this.engine = made;
        engine.onWait = () -> CurrentRequest.get() instanceof Exchange exchange ? exchange.waitForPermits() : () -> {};
        this.limiter = new EngineLimiter(engine, () -> {});
        this.settings = new LiveSettings(sources, entries, first, annotations, resolvers, engine, missingParts);
        engine.requireSoundConnection();
        this.callerOverrides = new LiveCallerOverrides(engine);
    }

    /** Throws, with every problem in one message, if the settings are wrong; and then leaves nothing running. */
    public static Weir start(Sources sources, Components components, List<AnnotatedPolicy> annotations) {
        Deque<Runnable> stops = new ArrayDeque<>();
        try {
            Weir weir = new Weir(sources, components, annotations, stops);
            weir.startBackground();
            return weir;
        } catch (RuntimeException | Error e) {
            stops.forEach(Runnable::run);
            throw e;
        }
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

    private void startBackground() {
        try {
            RefusalSummary summary = new RefusalSummary();
            every(Duration.ofMinutes(1), () -> summary.log(engine.policies()));
            refreshOverrides();
            every(OVERRIDES_EVERY, this::refreshOverrides);
            every(OVERRIDES_EVERY, engine::reportNotices);
            chores.every(this::refreshPause, settings::refresh);
            ServiceLoader.load(Addon.class, Weir.class.getClassLoader())
                    .forEach(addon -> stops.push(addon.start(this)));
        } finally {
            // The tasks use all the rest, so they are the first to stop.
            stops.push(chores::stop);
        }
        warnOfMissingApis();
        settings.checkStart(List.of());
        LOG.log(
                Level.INFO,
                "Weir counts " + engine.policies().size() + " policies in "
                        + engine.backend().health().name + ".");
    }

    private void warnOfMissingApis() {
        if ((settings.fixed().adminRole() != null || settings.fixed().usagePath() != null)
                && !components.servesOwnRoutes()) {
            engine.warnings()
                    .add(
                            "admin.role and usage.path serve nothing here, because this application has no servlet container. Open the operator's page on a node that has one.");
        }
    }

    void refreshOverrides() {
        settings.refreshOverrides();
        callerOverrides.refresh();
    }

    private Duration refreshPause() {
        Duration pause = settings.active().settings.refresh();
        return pause.isZero()
                ? Durations.ofMicros(Bounds.LONGEST_WAIT_MICROS)
                : Collections.max(List.of(pause, QUICKEST_REFRESH));
    }

    /** Repeats a task on the background thread until the engine stops. */
    public void every(Duration pause, Runnable task) {
        chores.every(() -> pause, task);
    }

    /** Lets the adapters share one object of a type for the engine's lifetime. */
    public <T> T service(Class<T> type, Function<Weir, T> make) {
        return type.cast(services.computeIfAbsent(type, unused -> make.apply(this)));
    }

    public synchronized void stop() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }

    /** Runs a task once, on the background thread. */
    public void after(Duration pause, Runnable task) {
        chores.at(MicroClock.SYSTEM.now() + Durations.micros(pause), task);
    }
}
