package dev.weir.spring.internal;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.LostAnnotations;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/** Reads a class's limits as Spring reads annotations: also from interfaces, overridden methods and composed ones. */
final class SpringAnnotations {
    private final Environment environment;
    private final Map<Class<?>, Boolean> carriesLimit = new ConcurrentHashMap<>();

    SpringAnnotations(Environment environment) {
        this.environment = environment;
    }

    /** Empty if it has none, which is told quickly, because every bean is asked. */
    Optional<BeanLimits> of(Class<?> type) {
        if (!mentionsLimits(type)) {
            return Optional.empty();
        }
        Map<Method, List<RateLimited>> ofMethods = new LinkedHashMap<>();
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
            ofMethods.put(method, limitsOn(method));
        }
        return Optional.of(new BeanLimits(type, limitsOn(type), ofMethods, SpringMvc.INSTANCE))
                .filter(limits -> !limits.policies.isEmpty());
    }

    private boolean mentionsLimits(Class<?> type) {
        try {
            return LostAnnotations.isTheApplications(type)
                    && Stream.concat(Stream.of(type), LostAnnotations.supertypes(type))
                            .flatMap(level -> Stream.<AnnotatedElement>concat(
                                    Stream.of(level), Stream.of(level.getDeclaredMethods())))
                            .flatMap(element -> Stream.of(element.getDeclaredAnnotations()))
                            .anyMatch(mark -> carriesLimit.computeIfAbsent(
                                    mark.annotationType(), SpringAnnotations::isOrHasLimit));
        } catch (LinkageError ofLibraryWithOptionalParts) {
            return false;
        }
    }

    private static boolean isOrHasLimit(Class<?> annotation) {
        return annotation == RateLimited.class
                || annotation == RateLimited.List.class
                || MergedAnnotations.from(annotation).isPresent(RateLimited.class);
    }

    /** The nearest place that has any replaces those further up. */
    private List<RateLimited> limitsOn(AnnotatedElement element) {
        List<MergedAnnotation<RateLimited>> all =
                MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream(
                                RateLimited.class)
                        .toList();
        return all.stream()
                .filter(limit -> limit.getAggregateIndex() == all.get(0).getAggregateIndex())
                .map(this::withPlaceholdersFilled)
                .toList();
    }

    /** A placeholder that is not set stays, and is then reported with the member that it makes wrong. */
    private RateLimited withPlaceholdersFilled(MergedAnnotation<RateLimited> limit) {
        Map<String, Object> members = new HashMap<>(limit.asMap());
        members.replaceAll(
                (name, value) -> value instanceof String text ? environment.resolvePlaceholders(text) : value);
        return MergedAnnotation.of(RateLimited.class, members).synthesize();
    }
}
