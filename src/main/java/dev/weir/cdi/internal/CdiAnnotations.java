package dev.weir.cdi.internal;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.Framework;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Reads a bean's limits from its {@code AnnotatedType}, because the container keeps only one of several bindings that
 * differ in nonbinding members.
 */
public final class CdiAnnotations {
    private static final int DEEPEST_STEREOTYPE = 8;

    private CdiAnnotations() {}

    static BeanLimits of(AnnotatedType<?> bean) {
        Class<?> type = bean.getJavaClass();
        Map<Method, List<RateLimited>> ofMethods = new LinkedHashMap<>();
        bean.getMethods()
                .forEach(method -> ofMethods.put(method.getJavaMember(), limitsIn(method.getAnnotations(), 0)));
        return of(type, bean.getAnnotations(), ofMethods, JakartaEe.INSTANCE);
    }

    /** For a container that has no {@code AnnotatedType} at run time. */
    public static BeanLimits of(Class<?> type, Framework framework) {
        Map<Method, List<RateLimited>> ofMethods = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(type.getMethods()),
                        Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                                .flatMap(level -> Stream.of(level.getDeclaredMethods())))
                .forEach(method -> ofMethods.put(method, limitsIn(List.of(method.getAnnotations()), 0)));
        return of(type, List.of(type.getAnnotations()), ofMethods, framework);
    }

    private static BeanLimits of(
            Class<?> type,
            Collection<Annotation> annotations,
            Map<Method, List<RateLimited>> ofMethods,
            Framework framework) {
        return new BeanLimits(
                type,
                limitsIn(annotations, 0).stream()
                        .filter(limit -> !isReplaced(limit, type))
                        .toList(),
                ofMethods,
                framework);
    }

    /** Java lets a class inherit a single annotation beside its own repeated ones, and the other way round. */
    private static boolean isReplaced(RateLimited limit, Class<?> type) {
        return !List.of(type.getAnnotationsByType(RateLimited.class)).contains(limit)
                && Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                        .anyMatch(level -> List.of(level.getDeclaredAnnotationsByType(RateLimited.class))
                                .contains(limit));
    }

    /** The limits said directly, or if there are none, those of the stereotypes. */
    private static List<RateLimited> limitsIn(Collection<Annotation> annotations, int depth) {
        List<RateLimited> direct = annotations.stream()
                .flatMap(annotation -> annotation instanceof RateLimited.List several
                        ? Stream.of(several.value())
                        : annotation instanceof RateLimited one ? Stream.of(one) : Stream.<RateLimited>empty())
                .distinct()
                .toList();
        if (!direct.isEmpty() || depth == DEEPEST_STEREOTYPE) {
            return direct;
        }
        return annotations.stream()
                .map(Annotation::annotationType)
                .filter(kind -> kind.isAnnotationPresent(Stereotype.class)
                        || kind.isAnnotationPresent(InterceptorBinding.class))
                .sorted(Comparator.comparing(Class::getName))
                .flatMap(kind -> limitsIn(List.of(kind.getAnnotations()), depth + 1).stream())
                .distinct()
                .toList();
    }
}
