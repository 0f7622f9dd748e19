package dev.weir.cdi.internal;

import dev.weir.runtime.internal.Components;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Decorator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The application's beans, and its services of classes that are not beans. */
public class BeanComponents implements Components {
    private final BeanManager manager;
    private final List<Bean<?>> discovered;
    private final ClassLoader application = Thread.currentThread().getContextClassLoader();
    private final List<CreationalContext<?>> created = new CopyOnWriteArrayList<>();

    /** Takes the beans as they were discovered: on Payara, an extension's manager does not see the WAR's. */
    public BeanComponents(BeanManager manager, List<Bean<?>> discovered) {
        this.manager = manager;
        this.discovered = discovered;
    }

    private Stream<Bean<?>> beansOf(Class<?> type) {
        return discovered.stream().filter(bean -> bean.getTypes().contains(type) && !(bean instanceof Decorator<?>));
    }

    @Override
    public <T> List<T> all(Class<T> type) {
        List<Bean<?>> beans = beansOf(type).toList();
        Stream<T> services = ServiceLoader.load(type, application).stream()
                .filter(service -> beans.stream().noneMatch(bean -> bean.getBeanClass() == service.type()))
                .map(ServiceLoader.Provider::get);
        return Stream.concat(beans.stream().map(bean -> reference(bean, type)), services)
                .toList();
    }

    /** Chosen as for an injection point, so that qualifiers and alternatives work. */
    @Override
    public <T> Optional<T> one(Class<T> type) {
        Set<Bean<?>> beans = beansOf(type)
                .filter(bean -> bean.getQualifiers().contains(Default.Literal.INSTANCE))
                .collect(Collectors.toSet());
        return beans.isEmpty()
                ? Components.services(application).one(type)
                : Optional.of(reference(manager.resolve(beans), type));
    }

    @Override
    public <T> Optional<T> named(Class<T> type, String name) {
        return beansOf(type)
                .filter(bean -> name.equals(bean.getName()))
                .findFirst()
                .map(bean -> reference(bean, type));
    }

    private <T> T reference(Bean<?> bean, Class<T> type) {
        CreationalContext<?> context = manager.createCreationalContext(bean);
        created.add(context);
        return type.cast(manager.getReference(bean, type, context));
    }

    public void release() {
        created.forEach(CreationalContext::release);
    }
}
