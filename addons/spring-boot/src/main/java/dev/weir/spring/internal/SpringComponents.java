package dev.weir.spring.internal;

import dev.weir.RateLimitListener;
import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Components;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The application's beans, and its services of classes that are not beans. {@code isSlice} is whether a test has
 * started only a part of it.
 */
record SpringComponents(ListableBeanFactory beans, boolean isSlice) implements Components {
    @Override
    public <T> List<T> all(Class<T> type) {
        List<T> found = beans.getBeanProvider(type).orderedStream().toList();
        Stream<T> services = ServiceLoader.load(type).stream()
                .filter(service -> found.stream().noneMatch(service.type()::isInstance))
                .map(ServiceLoader.Provider::get);
        // A slice leaves the application's listener out, and notify-at needs one.
        Stream<T> standIn = isSlice && type == RateLimitListener.class
                ? Stream.of(type.cast(new RateLimitListener() {}))
                : Stream.empty();
        return Stream.of(found.stream(), services, standIn)
                .flatMap(some -> some)
                .toList();
    }

    /** Of several beans, the primary one. */
    @Override
    public <T> Optional<T> one(Class<T> type) {
        return Optional.ofNullable(beans.getBeanProvider(type).getIfUnique()).or(() -> Components.super.one(type));
    }

    @Override
    public <T> Optional<T> named(Class<T> type, String name) {
        return beans.containsBean(name) && beans.isTypeMatch(name, type)
                ? Optional.of(beans.getBean(name, type))
                : Optional.empty();
    }

    /** A bean that Boot makes only after Flyway, Liquibase or its own scripts have run. */
    record AfterMigrations() {}

    @Override
    public void awaitMigrations() {
        beans.getBeanProvider(AfterMigrations.class).getIfAvailable();
    }

    @Override
    public boolean isTestWithoutDataSource() {
        return beans.getBeanNamesForType(MovableLimits.class).length > 0
                && beans.getBeanNamesForType(DataSource.class).length == 0;
    }

    @Override
    public InstantSource memoryClock() {
        MovableLimits ofTest = beans.getBeanProvider(MovableLimits.class).getIfAvailable();
        return ofTest == null ? InstantSource.system() : ofTest.takeClock();
    }

    @Override
    public boolean servesOwnRoutes() {
        return Components.super.servesOwnRoutes()
                || Resources.hasClass("org.springframework.web.reactive.DispatcherHandler");
    }
}
