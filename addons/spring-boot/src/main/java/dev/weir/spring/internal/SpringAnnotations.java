package dev.weir.spring.internal;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.BeanLimits;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/** Reads a class's limits as Spring reads annotations: also from interfaces, overridden methods and composed ones. */
final class SpringAnnotations {
    private SpringAnnotations() {}

    static BeanLimits of(Class<?> type) {
        Map<Method, List<RateLimited>> ofMethods = new LinkedHashMap<>();
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
            ofMethods.put(method, limitsOn(method));
        }
        return new BeanLimits(type, limitsOn(type), ofMethods, SpringMvc.INSTANCE);
    }

    /** The nearest place that has any replaces those further up. */
    private static List<RateLimited> limitsOn(AnnotatedElement element) {
        List<MergedAnnotation<RateLimited>> all =
                MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream(
                                RateLimited.class)
                        .toList();
        return all.stream()
                .filter(limit -> limit.getAggregateIndex() == all.get(0).getAggregateIndex())
                .map(MergedAnnotation::synthesize)
                .toList();
    }
}
