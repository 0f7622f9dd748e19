package dev.weir.cdi.internal;

import dev.weir.RateLimiter;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.runtime.internal.Application;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Reads every annotation at deployment, starts the engine with them, and offers it as a bean. */
public class WeirExtension implements Extension {
    private final Map<Class<?>, BeanLimits> beans = new ConcurrentHashMap<>();
    private final Map<Class<?>, Map<Method, Optional<LimitedMethod>>> found = new ConcurrentHashMap<>();
    private final Queue<Bean<?>> discovered = new ConcurrentLinkedQueue<>();
    private volatile Runnable stop = () -> {};

    public WeirExtension() {}

    /** The JAR has no beans.xml: with one, the interceptor would be found twice. */
    void addInterceptor(@Observes BeforeBeanDiscovery event) {
        event.addAnnotatedType(RateLimitInterceptor.class, RateLimitInterceptor.class.getName());
    }

    /** Late, so that annotations which other extensions add are seen too. */
    void read(@Observes @Priority(Integer.MAX_VALUE) ProcessAnnotatedType<?> event) {
        AnnotatedType<?> bean = event.getAnnotatedType();
        Class<?> type = bean.getJavaClass();
        if (type != RateLimitInterceptor.class && !Modifier.isAbstract(type.getModifiers())) {
            BeanLimits limits = new BeanLimits(bean);
            if (!limits.policies.isEmpty()) {
                beans.put(type, limits);
            }
        }
    }

    void note(@Observes ProcessBean<?> event) {
        discovered.add(event.getBean());
    }

    void addLimiter(@Observes AfterBeanDiscovery event) {
        event.<RateLimiter>addBean()
                .types(RateLimiter.class, Object.class)
                .qualifiers(Default.Literal.INSTANCE, Any.Literal.INSTANCE)
                .scope(ApplicationScoped.class)
                .createWith(context -> Application.weir().limiter);
    }

    void start(@Observes AfterDeploymentValidation event, BeanManager manager) {
        List<AnnotatedPolicy> annotations = beans.values().stream()
                .flatMap(limits -> limits.policies.stream())
                .sorted(Comparator.comparing(AnnotatedPolicy::where))
                .toList();
        BeanComponents components = new BeanComponents(manager, List.copyOf(discovered));
        try {
            Application.Member member = Application.join(components, annotations);
            stop = () -> {
                member.close();
                components.release();
            };
            member.weir().service(Intercepted.class, unused -> new Intercepted(Set.copyOf(beans.keySet())));
        } catch (RuntimeException e) {
            event.addDeploymentProblem(e);
        }
    }

    void stop(@Observes BeforeShutdown event) {
        stop.run();
    }

    /** The limits of a method of an intercepted instance, whose class may be the container's subclass of the bean's. */
    public Optional<LimitedMethod> limitsOf(Class<?> target, Method method) {
        Map<Method, Optional<LimitedMethod>> known = found.computeIfAbsent(target, unused -> new ConcurrentHashMap<>());
        Optional<LimitedMethod> limits = known.get(method);
        return limits != null
                ? limits
                : known.computeIfAbsent(
                        method,
                        unused -> Stream.<Class<?>>iterate(target, Objects::nonNull, Class::getSuperclass)
                                .map(beans::get)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .map(bean -> bean.of(method)));
    }
}
