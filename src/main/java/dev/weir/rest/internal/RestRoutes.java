package dev.weir.rest.internal;

import dev.weir.internal.path.Routes;
import dev.weir.runtime.internal.Application;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells Weir each resource method's template, for the key sources {@code route} and {@code path:}. */
public final class RestRoutes implements DynamicFeature {
    @Override
    public void configure(ResourceInfo resource, FeatureContext context) {
        Application.running()
                .ifPresent(weir -> add(resource.getResourceClass(), resource.getResourceMethod(), weir.routes));
    }

    private static void add(Class<?> type, Method method, Routes routes) {
        // A class without a path is a sub-resource, which the route of its locator stands for.
        withSupertypes(type)
                .map(level -> level.getAnnotation(Path.class))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(root -> {
                    add(root, type, method, routes);
                    Stream.of(type.getMethods())
                            .filter(other -> other.isAnnotationPresent(Path.class)
                                    && httpMethodsOf(other).isEmpty())
                            .forEach(locator -> add(root, type, locator, routes));
                });
    }

    private static void add(Path root, Class<?> type, Method method, Routes routes) {
        Method annotated = withSupertypes(type)
                .flatMap(level -> Stream.of(level.getDeclaredMethods()))
                .filter(other -> other.getName().equals(method.getName())
                        && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()))
                .filter(other -> other.isAnnotationPresent(Path.class)
                        || !httpMethodsOf(other).isEmpty())
                .findFirst()
                .orElse(method);
        Path own = annotated.getAnnotation(Path.class);
        Set<String> methods = httpMethodsOf(annotated);
        routes.add(methods, root.value() + (own == null ? "" : "/" + own.value()) + (methods.isEmpty() ? "/**" : ""));
    }

    private static Set<String> httpMethodsOf(Method method) {
        return Stream.of(method.getAnnotations())
                .map(mark -> mark.annotationType().getAnnotation(HttpMethod.class))
                .filter(Objects::nonNull)
                .map(HttpMethod::value)
                .collect(Collectors.toSet());
    }

    private static Stream<Class<?>> withSupertypes(Class<?> type) {
        return Stream.concat(
                Stream.of(type),
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .flatMap(RestRoutes::withSupertypes));
    }
}
