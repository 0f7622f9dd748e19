package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.method.internal.BeanLimits;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Finds the annotated beans, and has a proxy limit their methods. It has no order, so it runs after Spring's own
 * post-processors and can choose its place among their advice.
 */
final class LimitedBeans implements SmartInstantiationAwareBeanPostProcessor, BeanFactoryAware {
    private final SpringAnnotations annotations;
    private final Map<Class<?>, Optional<BeanLimits>> byClass = new ConcurrentHashMap<>();
    private final Set<BeanLimits> declared = new HashSet<>();
    private final Set<String> proxiedEarly = ConcurrentHashMap.newKeySet();
    private @Nullable ConfigurableListableBeanFactory factory;
    private volatile @Nullable Weir running;

    LimitedBeans(Environment environment) {
        this.annotations = new SpringAnnotations(environment);
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        factory = (ConfigurableListableBeanFactory) beans;
    }

    /** A repository or an HTTP client has its limits from an interface that only its proxy implements. */
    private static Stream<Class<?>> typesOf(Object bean) {
        Class<?> target = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        boolean hasOwnClass = !Proxy.isProxyClass(target) && !target.isInterface();
        return Stream.concat(
                hasOwnClass ? Stream.of(target) : Stream.empty(),
                Proxy.isProxyClass(bean.getClass())
                        ? Stream.of(bean.getClass().getInterfaces())
                                .filter(type -> !hasOwnClass || !type.isAssignableFrom(target))
                        : Stream.empty());
    }

    Optional<BeanLimits> limitsOf(Class<?> type) {
        return byClass.computeIfAbsent(type, annotations::of);
    }

    /** Starts Weir with the annotations of all beans whose types are known before they are made. */
    Weir start(Function<List<AnnotatedPolicy>, Weir> starter) {
        ConfigurableListableBeanFactory beans = requireNonNull(factory);
        // Any other interface that a @Bean method returns says nothing of the class that will implement it.
        Stream.of(beans.getBeanDefinitionNames())
                .<Class<?>>map(name -> beans.getType(name, false))
                .filter(Objects::nonNull)
                .flatMap(type -> Proxy.isProxyClass(type)
                        ? Stream.of(type.getInterfaces())
                        : Stream.of(ClassUtils.getUserClass(type)))
                .filter(type -> !type.isInterface() || SpringMvc.isImplementedByProxy(type))
                .forEach(this::limitsOf);
        Weir weir = starter.apply(undeclared());
        running = weir;
        try {
            declareTo(weir);
        } catch (RuntimeException e) {
            weir.stop();
            throw e;
        }
        return weir;
    }

    /** The beans' types that have limits. */
    Set<Class<?>> classes() {
        return byClass.keySet().stream()
                .filter(type -> limitsOf(type).isPresent())
                .collect(Collectors.toSet());
    }

    private synchronized List<AnnotatedPolicy> undeclared() {
        return byClass.values().stream()
                .flatMap(Optional::stream)
                .filter(declared::add)
                .flatMap(limits -> limits.policies.stream())
                .sorted(Comparator.comparing(AnnotatedPolicy::where))
                .toList();
    }

    private synchronized void declareTo(Weir weir) {
        List<AnnotatedPolicy> more = undeclared();
        if (!more.isEmpty()) {
            weir.settings.declare(more);
        }
    }

    /** For beans that refer to each other, which must all get the proxy. */
    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        proxiedEarly.add(name);
        return limited(bean);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return proxiedEarly.remove(name) ? bean : limited(bean);
    }

    private Object limited(Object bean) {
        // The proxy of a scoped bean is such a one, and the bean behind it gets the limits.
        List<Class<?>> types = bean instanceof AopInfrastructureBean
                ? List.of()
                : typesOf(bean).filter(type -> limitsOf(type).isPresent()).toList();
        if (types.isEmpty()) {
            return bean;
        }
        Optional.ofNullable(running).ifPresent(this::declareTo);
        LimitAdvice advice = new LimitAdvice(
                types.get(0),
                types.stream().flatMap(type -> limitsOf(type).stream()).toList(),
                this::weir);
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            advice.addTo(proxy);
            return bean;
        }
        boolean hasOnlyInterfaces = Proxy.isProxyClass(bean.getClass()) || ClassUtils.isLambdaClass(bean.getClass());
        if (!hasOnlyInterfaces && Modifier.isFinal(bean.getClass().getModifiers())) {
            // Weir's message names the cure for a final class, and the failure to subclass it would come first.
            return bean;
        }
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(!hasOnlyInterfaces);
        advice.addTo(proxy);
        return proxy.getProxy(requireNonNull(factory).getBeanClassLoader());
    }

    private Weir weir() {
        return requireNonNullElseGet(
                running,
                () -> requireNonNull(factory).getBean(Application.Member.class).weir());
    }
}
