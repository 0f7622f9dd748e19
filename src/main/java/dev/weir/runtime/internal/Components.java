package dev.weir.runtime.internal;

import dev.weir.caller.internal.ClaimReader;
import dev.weir.internal.support.Resources;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Finds what the application offers Weir: its CDI beans if there is CDI, and its {@code ServiceLoader} services. */
public interface Components {
    <T> List<T> all(Class<T> type);

    /** The one component of a type; several are a mistake. */
    default <T> Optional<T> one(Class<T> type) {
        List<T> found = all(type);
        if (found.size() > 1) {
            throw new IllegalStateException("Weir can use one " + type.getSimpleName() + ", and the application has "
                    + found.stream()
                            .map(component -> component.getClass().getName())
                            .toList());
        }
        return found.stream().findFirst();
    }

    /** The bean of a type that has a name. */
    default <T> Optional<T> named(Class<T> type, String name) {
        return Optional.empty();
    }

    /** Lets the application's own migrations run first. They may make Weir's tables, or insist on finding none. */
    default void awaitMigrations() {}

    /** Whether a signed-in user can have claims. */
    default boolean hasClaims() {
        return !ClaimReader.ALL.isEmpty();
    }

    /** Whether an adapter answers {@code admin.path} and {@code usage.path}. */
    default boolean servesOwnRoutes() {
        return Resources.hasClass("jakarta.servlet.Filter");
    }

    /** Whether a test has left the application's database out, and so counts in memory. */
    default boolean isTestWithoutDataSource() {
        return false;
    }

    /** What the store counts by, if that is in memory. A test can move it. */
    default InstantSource memoryClock() {
        return InstantSource.system();
    }

    static Components services(ClassLoader loader) {
        return new Components() {
            @Override
            public <T> List<T> all(Class<T> type) {
                return ServiceLoader.load(type, loader).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();
            }
        };
    }
}
