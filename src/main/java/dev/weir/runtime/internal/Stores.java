package dev.weir.runtime.internal;

import dev.weir.Store;
import dev.weir.config.internal.Settings;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.ConnectionCheck;
import dev.weir.internal.store.JdbcSettings;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.usage.UsageBook;
import dev.weir.jdbc.internal.SqlCounters;
import dev.weir.jdbc.internal.SqlUsage;
import dev.weir.memory.internal.MemoryBackend;
import java.util.Optional;

/**
 * Where an application counts, and where it keeps usage by day.
 *
 * @param isMemoryByDefault whether it counts in memory only because it has named no store
 * @param close ends what was opened here, and leaves the application's own store alone
 */
record Stores(Backend counters, UsageBook usage, boolean isMemoryByDefault, Runnable close) {
    static Stores open(Settings.Fixed fixed, Components components) {
        JdbcSettings named = fixed.jdbc();
        JdbcSettings jdbc =
                named != null && named.dataSource() != null && components.isTestWithoutDataSource() ? null : named;
        Optional<Stores> chosen = components.one(Store.class).map(own -> of(own.backend(), false, () -> {}));
        // A client that the application has for its own needs does not beat a database that the settings name.
        if (chosen.isEmpty()
                && ConnectionCheck.hasClient()
                && (jdbc == null || fixed.redisUrl() != null || fixed.redisYaml() != null)) {
            chosen = RedisStores.open(fixed, components).map(redis -> of(redis, false, redis::close));
        }
        if (jdbc == null) {
            return chosen.orElseGet(() -> {
                Backend memory = new MemoryBackend(
                        components.memoryClock(), fixed.store().memory(), new StoreHealth("memory"));
                return of(memory, named == null && !fixed.acceptsMemory(), memory::close);
            });
        }
        StoreOptions options = fixed.store().withTimeout(jdbc.timeout());
        if (chosen.isEmpty()) {
            Backend database = SqlCounters.open(Databases.connections(jdbc, components), options);
            return of(database, false, database::close);
        }
        Stores first = chosen.get();
        return first.counters.health().kind.equals("redis") ? first.withUsageIn(jdbc, options, components) : first;
    }

    private static Stores of(Backend backend, boolean isMemoryByDefault, Runnable close) {
        return new Stores(backend, backend.shared().usage(), isMemoryByDefault, close);
    }

    private Stores withUsageIn(JdbcSettings jdbc, StoreOptions options, Components components) {
        try {
            SqlUsage.Beside beside = SqlUsage.openBeside(counters, Databases.connections(jdbc, components), options);
            return new Stores(counters, beside.book(), false, () -> {
                beside.close().run();
                close.run();
            });
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
    }
}
