package dev.weir.cdi.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.caller.internal.ArgumentPath;
import dev.weir.cdi.RateLimited;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Text;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one bean class. They are read from its {@code AnnotatedType}, because the container keeps only one
 * of several bindings that differ in nonbinding members.
 */
final class BeanLimits {
    private static final int DEEPEST_STEREOTYPE = 8;
    private static final Set<String> MEANS_TO_ANSWER_LATER = Set.of(
            "jakarta.ws.rs.container.AsyncResponse", "jakarta.ws.rs.sse.SseEventSink", "jakarta.servlet.AsyncContext");

    final List<AnnotatedPolicy> policies = new ArrayList<>();

    final List<String> warnings = new ArrayList<>();
    private final Class<?> type;
    private final Map<String, LimitedMethod> bySignature = new HashMap<>();

    BeanLimits(AnnotatedType<?> bean) {
        this.type = bean.getJavaClass();
        List<RateLimited> ofClass = limitsIn(bean.getAnnotations(), 0).stream()
                .filter(limit -> !isReplaced(limit))
                .toList();
        Map<String, AnnotatedMethod<?>> methods = new TreeMap<>();
        for (AnnotatedMethod<?> method : bean.getMethods()) {
            if (!method.getJavaMember().isBridge() && method.getJavaMember().getDeclaringClass() != Object.class) {
                methods.merge(signature(method.getJavaMember()), method, BeanLimits::overriding);
            }
        }
        Map<Method, List<RateLimited>> limited = new LinkedHashMap<>();
        for (AnnotatedMethod<?> method : methods.values()) {
            List<RateLimited> own = limitsIn(method.getAnnotations(), 0);
            boolean business = (method.getJavaMember().getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
            if (!own.isEmpty() || (business && !ofClass.isEmpty())) {
                limited.put(method.getJavaMember(), own.isEmpty() ? ofClass : own);
            }
        }
        limited.forEach((method, limits) -> add(
                method,
                limits,
                limited.keySet().stream()
                                .filter(other -> hasLikeName(other, method))
                                .count()
                        > 1));
        if (type.isInterface()) {
            limited.entrySet().stream()
                    .filter(method -> method.getValue().size() > 1)
                    .forEach(method -> warnings.add("@RateLimited is repeated on the Rest Client method "
                            + type.getName() + "." + method.getKey().getName()
                            + ", and some servers then intercept none. Use one, with several rates."));
        } else {
            reportInterfaces();
            warnings.addAll(LostAnnotations.of(type, method -> of(method) != null));
        }
    }

    /** Java lets a class inherit a single annotation beside its own repeated ones, and the other way round. */
    private boolean isReplaced(RateLimited limit) {
        return !List.of(type.getAnnotationsByType(RateLimited.class)).contains(limit)
                && Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                        .anyMatch(level -> List.of(level.getDeclaredAnnotationsByType(RateLimited.class))
                                .contains(limit));
    }

    private static AnnotatedMethod<?> overriding(AnnotatedMethod<?> one, AnnotatedMethod<?> other) {
        Class<?> declaring = one.getJavaMember().getDeclaringClass();
        Class<?> otherDeclaring = other.getJavaMember().getDeclaringClass();
        return declaring.isAssignableFrom(otherDeclaring) || (declaring.isInterface() && !otherDeclaring.isInterface())
                ? other
                : one;
    }

    private static boolean hasLikeName(Method one, Method other) {
        return Text.canonical(one.getName()).equals(Text.canonical(other.getName()));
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

    private void add(Method method, List<RateLimited> limits, boolean overloaded) {
        List<LimitedMethod.Charge> charges = new ArrayList<>();
        int unnamed = 0;
        for (RateLimited limit : limits) {
            List<String> faults = new ArrayList<>(reasonsItCannotFire(method));
            CallCost cost = new CallCost(limit, method, faults);
            faults.addAll(faultsOfKey(limit.key(), method));
            String ordinal = limit.value().isBlank() && ++unnamed > 1 ? "-" + unnamed : "";
            AnnotatedPolicy annotated = declare(limit, method, ordinal, overloaded, faults);
            if (charges.stream().anyMatch(charge -> charge.policyId().equals(annotated.id()))) {
                faults.add("the policy " + Text.quote(limit.value()) + " is named twice; name it once, with a cost");
            }
            policies.add(annotated);
            charges.add(new LimitedMethod.Charge(annotated.id(), cost));
        }
        Class<?> returned = method.getReturnType();
        bySignature.put(
                signature(method),
                new LimitedMethod(
                        List.copyOf(charges),
                        returned == CompletionStage.class || returned == CompletableFuture.class,
                        Stream.of(method.getParameterTypes())
                                .map(Class::getName)
                                .anyMatch(MEANS_TO_ANSWER_LATER::contains),
                        new ConcurrentHashMap<>()));
    }

    private AnnotatedPolicy declare(
            RateLimited limit, Method method, String ordinal, boolean overloaded, List<String> faults) {
        boolean named = !limit.value().isBlank();
        String member = "." + method.getName() + ordinal;
        // Overloads share their settings and not their counters.
        String name = type.getName()
                + member
                + (overloaded ? "#" + CallerId.digest(signature(method)).substring(0, 6) : "");
        return new AnnotatedPolicy(
                named ? limit.value().strip() : name,
                named ? List.of(limit.value()) : List.of(type.getName() + member, type.getSimpleName() + member),
                named ? limit.value().strip() : method.getName() + ordinal,
                named,
                limit.rate(),
                limit.key(),
                limit.algorithm(),
                limit.message(),
                limit.maxConcurrent() == RateLimited.POLICY_CONCURRENCY ? "" : Integer.toString(limit.maxConcurrent()),
                limit.settleFrom(),
                type.getName() + "." + method.getName(),
                faults);
    }

    private List<String> reasonsItCannotFire(Method method) {
        if (Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .anyMatch(level -> level.getName().equals("jakarta.servlet.GenericServlet"))) {
            return List.of(
                    "containers do not intercept a servlet; give the policy paths, or annotate a bean that the servlet calls");
        }
        int barring = (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL))
                | (type.getModifiers() & Modifier.FINAL);
        return barring == 0
                ? List.of()
                : List.of("what is " + Modifier.toString(barring) + " is never intercepted; remove the modifier");
    }

    private static List<String> faultsOfKey(String key, Method method) {
        try {
            return new KeyParser(Map.of(), name -> true, IpAddress.DEFAULT_IPV6_PREFIX)
                    .parse(key)
                    .terms()
                    .filter(term -> term.source() == KeySource.ARG)
                    .flatMap(term -> new ArgumentPath(term.name()).faultIn(method).stream())
                    .map(fault -> "key " + Text.quote(key) + ": " + fault)
                    .toList();
        } catch (IllegalArgumentException reportedWithTheSettings) {
            return List.of();
        }
    }

    /** Java does not pass an interface's annotations on to the class that implements it. */
    private void reportInterfaces() {
        for (Class<?> contract : type.getInterfaces()) {
            for (Method method : contract.getMethods()) {
                Stream.of(
                                method.getAnnotationsByType(RateLimited.class),
                                contract.getAnnotationsByType(RateLimited.class))
                        .flatMap(Stream::of)
                        .filter(limit -> bySignature.keySet().stream()
                                .noneMatch(known -> known.startsWith(method.getName() + "(")))
                        .findFirst()
                        .ifPresent(limit -> policies.add(declare(
                                limit,
                                method,
                                "",
                                false,
                                List.of("it stands on the interface " + contract.getName()
                                        + ", where it is never intercepted; move it to the class"))));
            }
        }
    }

    /** Null if the method has no limit. A container may name the bridge to a method that overrides a generic one. */
    @Nullable
    LimitedMethod of(Method method) {
        LimitedMethod exact = bySignature.get(signature(method));
        if (exact != null) {
            return exact;
        }
        return Stream.of(type.getMethods())
                .filter(other -> other.getName().equals(method.getName())
                        && other.getParameterCount() == method.getParameterCount())
                .filter(other -> IntStream.range(0, other.getParameterCount())
                        .allMatch(i -> method.getParameterTypes()[i].isAssignableFrom(other.getParameterTypes()[i])))
                .map(other -> bySignature.get(signature(other)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static String signature(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getName)
                .collect(joining(",", method.getName() + "(", ")"));
    }
}
