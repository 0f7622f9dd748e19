package dev.weir.method.internal;

import dev.weir.cdi.RateLimited;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the annotations that Java does not pass on to a bean: those of its interfaces, and of methods that it
 * overrides.
 */
public final class LostAnnotations {
    private LostAnnotations() {}

    /** An error for each annotated method of a supertype that has no limit in the bean. */
    static List<String> of(Class<?> bean, Predicate<Method> isLimited) {
        return supertypes(bean)
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method ->
                        (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0 && !method.isSynthetic())
                .filter(method -> isAnnotated(method)
                        || (method.getDeclaringClass().isInterface() && isAnnotated(method.getDeclaringClass())))
                .filter(isLimited.negate())
                .map(method -> "@RateLimited on " + method.getDeclaringClass().getName() + "." + method.getName()
                        + " does not limit " + bean.getName()
                        + ", because Java does not pass it on. Annotate that class's"
                        + " own method, with rate = \"unlimited\" if it is meant to be open.")
                .distinct()
                .toList();
    }

    /** Whether the class or a supertype has the annotation anywhere. */
    public static boolean mentionLimits(Class<?> type) {
        return Stream.concat(Stream.of(type), supertypes(type))
                .anyMatch(level -> isAnnotated(level)
                        || Stream.of(level.getDeclaredMethods()).anyMatch(LostAnnotations::isAnnotated));
    }

    private static boolean isAnnotated(AnnotatedElement element) {
        return element.getDeclaredAnnotationsByType(RateLimited.class).length > 0;
    }

    /**
     * Only a class that can see the annotation can carry it, and reflection on others may need what is not deployed.
     */
    public static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(LostAnnotations::isTheApplications)
                .flatMap(parent -> Stream.concat(Stream.of(parent), supertypes(parent)));
    }

    public static boolean isTheApplications(Class<?> type) {
        try {
            return Class.forName(RateLimited.class.getName(), false, type.getClassLoader()) == RateLimited.class;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
