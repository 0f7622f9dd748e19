package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.LostAnnotations;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the annotated beans, and has a proxy limit their methods. Its advice goes first, so a refusal opens no
 * transaction and feeds no retry.
 */
final class LimitedBeans extends AbstractBeanFactoryAwareAdvisingPostProcessor {
    private final Map<Class<?>, BeanLimits> byClass = new ConcurrentHashMap<>();
    private final Map<List<Object>, Optional<LimitedMethod>> byMethod = new ConcurrentHashMap<>();
    private final Set<BeanLimits> declared = new HashSet<>();
    private @Nullable ConfigurableListableBeanFactory factory;
    private volatile @Nullable Weir running;

    LimitedBeans() {
        setProxyTargetClass(true);
        setBeforeExistingAdvisors(true);
        StaticMethodMatcherPointcut limited = new StaticMethodMatcherPointcut() {
            @Override
            public boolean matches(Method method, Class<?> target) {
                return limitsOf(target, method).isPresent();
            }
        };
        limited.setClassFilter(
                type -> typesOf(type).anyMatch(one -> !limitsOf(one).policies.isEmpty()));
        this.advisor = new DefaultPointcutAdvisor(limited, (MethodInterceptor) this::limit);
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        super.setBeanFactory(beans);
        factory = (ConfigurableListableBeanFactory) beans;
    }

    /** A repository or an HTTP client is a proxy, and has its limits from an interface. */
    private static Stream<Class<?>> typesOf(Class<?> type) {
        Stream<Class<?>> types =
                Proxy.isProxyClass(type) ? Stream.of(type.getInterfaces()) : Stream.of(ClassUtils.getUserClass(type));
        return types.filter(
                one -> !one.getName().startsWith("org.springframework.") && LostAnnotations.isTheApplications(one));
    }

    private BeanLimits limitsOf(Class<?> type) {
        return byClass.computeIfAbsent(type, SpringAnnotations::of);
    }

    private Optional<LimitedMethod> limitsOf(Class<?> target, Method method) {
        return byMethod.computeIfAbsent(
                List.of(target, method),
                unused -> typesOf(target)
                        .map(type -> limitsOf(type).of(method))
                        .filter(Objects::nonNull)
                        .findFirst());
    }

    /** Starts Weir with the annotations of all beans whose classes are known before they are made. */
    Weir start(Function<List<AnnotatedPolicy>, Weir> starter) {
        ConfigurableListableBeanFactory beans = requireNonNull(factory);
        // An interface that a @Bean method returns says nothing of the class that will implement it.
        Stream.of(beans.getBeanDefinitionNames())
                .<Class<?>>map(name -> beans.getType(name, false))
                .filter(type -> type != null && !type.isInterface())
                .flatMap(LimitedBeans::typesOf)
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

    /** The beans' classes that have limits. */
    Set<Class<?>> classes() {
        return byClass.keySet().stream()
                .filter(type -> !limitsOf(type).policies.isEmpty())
                .collect(Collectors.toSet());
    }

    private synchronized List<AnnotatedPolicy> undeclared() {
        return byClass.values().stream()
                .filter(limits -> !limits.policies.isEmpty() && declared.add(limits))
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

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        List<BeanLimits> limits =
                typesOf(AopUtils.getTargetClass(bean)).map(this::limitsOf).toList();
        Weir weir = running;
        if (weir != null && limits.stream().anyMatch(one -> !one.policies.isEmpty())) {
            declareTo(weir);
        }
        // Weir's message names the cure for a final class, and the failure to subclass it would come first.
        return Modifier.isFinal(bean.getClass().getModifiers()) && !Proxy.isProxyClass(bean.getClass())
                ? bean
                : super.postProcessAfterInitialization(bean, name);
    }

    private @Nullable Object limit(MethodInvocation call) throws Exception {
        Class<?> target = AopUtils.getTargetClass(requireNonNull(call.getThis()));
        Weir weir = requireNonNullElseGet(
                running,
                () -> requireNonNull(factory).getBean(Application.Member.class).weir());
        Callable<@Nullable Object> body = () -> {
            try {
                return call.proceed();
            } catch (Throwable thrown) {
                ReflectionUtils.rethrowException(thrown);
                throw new IllegalStateException(thrown);
            }
        };
        LimitedMethod limits = limitsOf(target, call.getMethod()).orElse(null);
        return limits == null ? body.call() : limits.call(weir, call.getArguments(), body);
    }
}
