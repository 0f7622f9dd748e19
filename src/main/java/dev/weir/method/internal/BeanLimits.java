package dev.weir.method.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.caller.internal.ArgumentPath;
import dev.weir.cdi.RateLimited;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits of one bean class. */
public final class BeanLimits {
    public final List<AnnotatedPolicy> policies = new ArrayList<>();

    public final List<String> warnings = new ArrayList<>();

    /** An error for each annotation of a supertype that does not reach this class. */
    public final List<String> lost = new ArrayList<>();

    private final Class<?> type;
    private final Framework framework;
    private final Map<String, LimitedMethod> bySignature = new HashMap<>();

    /** {@code ofMethods} has all its methods, also the inherited ones and those without an annotation. */
    public BeanLimits(
            Class<?> type, List<RateLimited> ofClass, Map<Method, List<RateLimited>> ofMethods, Framework framework) {
        this.type = type;
        this.framework = framework;
        Map<String, Method> methods = new TreeMap<>();
        for (Method method : ofMethods.keySet()) {
            if (!method.isBridge() && !method.isSynthetic() && method.getDeclaringClass() != Object.class) {
                methods.merge(signature(method), method, BeanLimits::overriding);
            }
        }
        Map<Method, List<RateLimited>> limited = new LinkedHashMap<>();
        for (Method method : methods.values()) {
            List<RateLimited> own = requireNonNull(ofMethods.get(method));
            boolean business = (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
            if (!own.isEmpty() || (business && !ofClass.isEmpty() && !framework.isCallback(type, method))) {
                limited.put(method, own.isEmpty() ? ofClass : own);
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
            lost.addAll(LostAnnotations.of(type, method -> of(method) != null));
        }
    }

    private static Method overriding(Method one, Method other) {
        Class<?> declaring = one.getDeclaringClass();
        Class<?> otherDeclaring = other.getDeclaringClass();
        return declaring.isAssignableFrom(otherDeclaring) || (declaring.isInterface() && !otherDeclaring.isInterface())
                ? other
                : one;
    }

    private static boolean hasLikeName(Method one, Method other) {
        return Text.canonical(one.getName()).equals(Text.canonical(other.getName()));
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
        Class<?>[] parameters = method.getParameterTypes();
        bySignature.put(
                signature(method),
                new LimitedMethod(
                        List.copyOf(charges),
                        method.getReturnType(),
                        parameters.length > 0
                                && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation"),
                        framework.answersLater(type, method),
                        framework.isEndpoint(type, method),
                        framework,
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
                framework.isClient(type),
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
                        .filter(limit -> !framework.isCallback(type, method)
                                && bySignature.keySet().stream()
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
    public @Nullable LimitedMethod of(Method method) {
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

    public Stream<LimitedMethod> methods() {
        return bySignature.values().stream();
    }
}
