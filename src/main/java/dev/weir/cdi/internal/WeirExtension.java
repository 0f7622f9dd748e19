package dev.weir.cdi.internal;

import dev.weir.RateLimiter;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.internal.support.Resources;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.runtime.internal.Application;
import dev.weir.servlet.internal.ContainerSignIn;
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
import jakarta.enterprise.inject.spi.ProcessProducer;
import java.lang.reflect.Member;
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
    private static final boolean HAS_SECURITY =
            Resources.hasClass("jakarta.security.enterprise.identitystore.IdentityStoreHandler");
    private static final String REST_CLIENT = "org.eclipse.microprofile.rest.client.inject.RegisterRestClient";

    private final Map<Class<?>, BeanLimits> beans = new ConcurrentHashMap<>();
    private final Map<Class<?>, Map<Method, Optional<LimitedMethod>>> found = new ConcurrentHashMap<>();
    private final Queue<Bean<?>> discovered = new ConcurrentLinkedQueue<>();
    private final Queue<String> warningsAtStart = new ConcurrentLinkedQueue<>();
    private final ProducedObjects produced = new ProducedObjects();
    private final Map<Class<?>, List<String>> lostAnnotations = new ConcurrentHashMap<>();
    private final Queue<String> mechanismDefinitions = new ConcurrentLinkedQueue<>();
    private volatile boolean wrapsMechanism;
    private volatile Runnable stop = () -> {};

    public WeirExtension() {}

    /** The JAR has no beans.xml: with one, the interceptor would be found twice. */
    void addInterceptor(@Observes BeforeBeanDiscovery event) {
        event.addAnnotatedType(RateLimitInterceptor.class, RateLimitInterceptor.class.getName());
        if (HAS_SECURITY) {
            event.addAnnotatedType(SignInInterceptor.class, SignInInterceptor.class.getName());
        }
    }

    /** Late, so that annotations which other extensions add are seen too. */
    void read(@Observes @Priority(Integer.MAX_VALUE) ProcessAnnotatedType<?> event, BeanManager manager) {
        AnnotatedType<?> bean = event.getAnnotatedType();
        Class<?> type = bean.getJavaClass();
        if (HAS_SECURITY) {
            JakartaSecurity.definitionsOn(bean).forEach(mechanismDefinitions::add);
            JakartaSecurity.interceptOwnMechanism(event, manager);
        }
        if (type != RateLimitInterceptor.class && (!Modifier.isAbstract(type.getModifiers()) || isRestClient(bean))) {
            BeanLimits limits = CdiAnnotations.of(bean);
            warningsAtStart.addAll(limits.warnings);
            if (!limits.lost.isEmpty()) {
                lostAnnotations.put(type, limits.lost);
            }
            if (!limits.policies.isEmpty()) {
                beans.put(type, limits);
            }
        }
    }

    private static boolean isRestClient(AnnotatedType<?> bean) {
        return bean.getJavaClass().isInterface()
                && bean.getAnnotations().stream()
                        .anyMatch(mark -> mark.annotationType().getName().equals(REST_CLIENT));
    }

    <T> void watch(@Observes ProcessProducer<?, T> event) {
        Member member = event.getAnnotatedMember().getJavaMember();
        if (LostAnnotations.isTheApplications(member.getDeclaringClass())) {
            produced.watch(event, this::warn);
        }
    }

    private void warn(String warning) {
        Application.running()
                .ifPresentOrElse(weir -> weir.engine.warnings().add(warning), () -> warningsAtStart.add(warning));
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

    void watchSignIns(@Observes AfterBeanDiscovery event, BeanManager manager) {
        wrapsMechanism = HAS_SECURITY && JakartaSecurity.addBeans(event, manager, mechanismDefinitions, discovered);
    }

    void start(@Observes AfterDeploymentValidation event, BeanManager manager) {
        if (Application.HAS_SPRING_STARTER) {
            return;
        }
        BeanComponents components = new BeanComponents(manager, List.copyOf(discovered));
        try {
            Application.Member member = Application.join(components, annotations());
            stop = () -> {
                member.close();
                components.release();
            };
            member.weir().service(Intercepted.class, unused -> new Intercepted(Set.copyOf(beans.keySet())));
            warningsAtStart.forEach(this::warn);
            member.weir().service(ContainerSignIn.Present.class, unused -> new ContainerSignIn.Present(wrapsMechanism));
            member.weir().settings.checkStart(lostOnBeans());
        } catch (RuntimeException e) {
            stop.run();
            event.addDeploymentProblem(e);
        }
    }

    /** A class that is no bean is never made, so nothing is lost on it. */
    private List<String> lostOnBeans() {
        return discovered.stream()
                .map(Bean::getBeanClass)
                .distinct()
                .flatMap(type -> lostAnnotations.getOrDefault(type, List.of()).stream())
                .sorted()
                .toList();
    }

    private List<AnnotatedPolicy> annotations() {
        return beans.values().stream()
                .flatMap(limits -> limits.policies.stream())
                .sorted(Comparator.comparing(AnnotatedPolicy::where))
                .toList();
    }

    void stop(@Observes BeforeShutdown event) {
        stop.run();
    }

    /** The limits of a method of an intercepted instance, whose class may be the container's subclass of the bean's. */
    public Optional<LimitedMethod> limitsOf(Class<?> target, Method method) {
        Map<Method, Optional<LimitedMethod>> known = found.computeIfAbsent(target, unused -> new ConcurrentHashMap<>());
        Optional<LimitedMethod> limits = known.get(method);
        return limits != null ? limits : known.computeIfAbsent(method, unused -> find(target, method));
    }

    /** A Rest Client is a proxy, and has its limits from an interface. */
    private Optional<LimitedMethod> find(Class<?> target, Method method) {
        Optional<BeanLimits> bean = Stream.of(
                        Stream.<Class<?>>iterate(target, Objects::nonNull, Class::getSuperclass),
                        Stream.of(target.getInterfaces()),
                        Stream.of(method.getDeclaringClass()))
                .flatMap(types -> types)
                .map(beans::get)
                .filter(Objects::nonNull)
                .findFirst();
        if (bean.isEmpty()) {
            warn(
                    "@RateLimited does not limit " + method.getDeclaringClass().getName() + "." + method.getName()
                            + ", because its class was no bean at deployment. Give the class a scope, or a Rest Client @RegisterRestClient.");
        }
        return bean.map(limits -> limits.of(method));
    }
}
