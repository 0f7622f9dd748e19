package dev.weir.caller.internal;

import dev.weir.caller.Caller;
import dev.weir.internal.support.Text;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A method's argument or a property of it, such as {@code 0.username}. Each class's accessor is looked up once. */
public final class ArgumentPath {
    private record Step(String property, Map<Class<?>, Optional<AnnotatedElement>> accessors) {}

    private final int position;
    private final List<Step> steps;

    /** Takes the name of an {@code arg:} term, which the key parser has checked. */
    public ArgumentPath(String path) {
        List<String> parts = List.of(path.split("\\.", -1));
        this.position = Integer.parseInt(parts.get(0));
        this.steps = parts.stream()
                .skip(1)
                .map(property -> new Step(property, new ConcurrentHashMap<>()))
                .toList();
    }

    /** Why this path can never be read from a method's arguments, if that can be told from their types. */
    public Optional<String> faultIn(Method method) {
        if (position >= method.getParameterCount()) {
            return Optional.of("the method has no argument " + position + " (they count from 0)");
        }
        Class<?> type = method.getParameterTypes()[position];
        for (Step step : steps) {
            // The object may be of a subclass that has the property.
            if (type.isInterface()
                    || type == Object.class
                    || Modifier.isAbstract(type.getModifiers())
                    || Map.class.isAssignableFrom(type)
                    || type == Optional.class) {
                break;
            }
            AnnotatedElement accessor = accessor(type, step.property).orElse(null);
            if (accessor == null) {
                return Optional.of(type.getSimpleName() + " has no getter or field " + Text.quote(step.property));
            }
            type = accessor instanceof Method getter ? getter.getReturnType() : ((Field) accessor).getType();
        }
        return Optional.empty();
    }

    public @Nullable Object read(Caller call) {
        return propertyOf(call.argument(position).orElse(null));
    }

    /** Follows the path from any object, in place of the argument. */
    public @Nullable Object propertyOf(@Nullable Object argument) {
        Object value = unwrap(argument);
        for (Step step : steps) {
            value = value == null ? null : unwrap(property(value, step));
        }
        return value;
    }

    private static @Nullable Object unwrap(@Nullable Object value) {
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    private static @Nullable Object property(Object owner, Step step) {
        if (owner instanceof Map<?, ?> map) {
            return map.get(step.property);
        }
        AnnotatedElement accessor = step.accessors
                .computeIfAbsent(owner.getClass(), type -> accessor(type, step.property))
                .orElse(null);
        try {
            return accessor instanceof Method getter
                    ? getter.invoke(owner)
                    : accessor instanceof Field field ? field.get(owner) : null;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "cannot read " + step.property + " of " + owner.getClass().getName(), e);
        }
    }

    private static Optional<AnnotatedElement> accessor(Class<?> type, String property) {
        String capital = Character.toUpperCase(property.charAt(0)) + property.substring(1);
        List<String> getters = List.of("get" + capital, "is" + capital, property);
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                boolean isGetter =
                        method.getParameterCount() == 0 && method.getReturnType() != void.class && !method.isBridge();
                if (isGetter && getters.contains(method.getName()) && method.trySetAccessible()) {
                    return Optional.of(method);
                }
            }
            for (Field field : level.getDeclaredFields()) {
                if (field.getName().equals(property) && field.trySetAccessible()) {
                    return Optional.of(field);
                }
            }
        }
        return Optional.empty();
    }
}
