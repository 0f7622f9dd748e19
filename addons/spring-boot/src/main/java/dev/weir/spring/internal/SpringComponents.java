package dev.weir.spring.internal;

import dev.weir.runtime.internal.Components;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;

/** The application's beans, and its services of classes that are not beans. */
record SpringComponents(ListableBeanFactory beans) implements Components {
    @Override
    public <T> List<T> all(Class<T> type) {
        List<T> found = beans.getBeanProvider(type).orderedStream().toList();
        Stream<T> services = ServiceLoader.load(type).stream()
                .filter(service -> found.stream().noneMatch(service.type()::isInstance))
                .map(ServiceLoader.Provider::get);
        return Stream.concat(found.stream(), services).toList();
    }

    /** Of several beans, the primary one. */
    @Override
    public <T> Optional<T> one(Class<T> type) {
        return Optional.ofNullable(beans.getBeanProvider(type).getIfUnique()).or(() -> Components.super.one(type));
    }
}
