package dev.weir.cdi.internal;

import dev.weir.internal.Components;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The application's beans, and its services of classes that are not beans. */
final class BeanComponents implements Components {
    private final BeanManager manager;
    private final ClassLoader application = Thread.currentThread().getContextClassLoader();
    private final List<CreationalContext<?>> created = new CopyOnWriteArrayList<>();

    BeanComponents(BeanManager manager) {
        this.manager = manager;
    }

    @Override
    public <T> List<T> all(Class<T> type) {
        Set<Bean<?>> beans = manager.getBeans(type, Any.Literal.INSTANCE);
        Stream<T> services = ServiceLoader.load(type, application).stream()
                .filter(service -> beans.stream().noneMatch(bean -> bean.getBeanClass() == service.type()))
                .map(ServiceLoader.Provider::get);
        return Stream.concat(beans.stream().map(bean -> reference(bean, type)), services)
                .toList();
    }

    /** Chosen as for an injection point, so that qualifiers and alternatives work. */
    @Override
    public <T> Optional<T> one(Class<T> type) {
        Set<Bean<?>> beans = manager.getBeans(type);
        return beans.isEmpty()
                ? Components.services(application).one(type)
                : Optional.of(reference(manager.resolve(beans), type));
    }

    private <T> T reference(Bean<?> bean, Class<T> type) {
        CreationalContext<?> context = manager.createCreationalContext(bean);
        created.add(context);
        return type.cast(manager.getReference(bean, type, context));
    }

    void release() {
        created.forEach(CreationalContext::release);
    }
}
