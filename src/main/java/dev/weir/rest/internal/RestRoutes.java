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
                .ifPresent(weir -> add("", resource.getResourceClass(), resource.getResourceMethod(), weir.routes));
    }

    /** For a framework that names its resource classes. {@code base} is the path that they are served under. */
    public static void addAll(String base, Class<?> type, Routes routes) {
        Stream.of(type.getMethods())
                .filter(method -> !httpMethodsOf(method).isEmpty() || method.isAnnotationPresent(Path.class))
                .forEach(method -> add(base, type, method, routes));
    }

    private static void add(String base, Class<?> type, Method method, Routes routes) {
        // A class without a path is a sub-resource, which the route of its locator stands for.
        withSupertypes(type)
                .map(level -> level.getAnnotation(Path.class))
                .filter(Objects::nonNull)
                .findFirst()
                .map(path -> base + "/" + path.value())
                .ifPresent(root -> {
                    addBelow(root, type, method, routes);
                    Stream.of(type.getMethods())
                            .filter(other -> other.isAnnotationPresent(Path.class)
                                    && httpMethodsOf(other).isEmpty())
                            .forEach(locator -> addBelow(root, type, locator, routes));
                });
    }

    private static void addBelow(String root, Class<?> type, Method method, Routes routes) {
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
        routes.add(methods, root + (own == null ? "" : "/" + own.value()) + (methods.isEmpty() ? "/**" : ""));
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
