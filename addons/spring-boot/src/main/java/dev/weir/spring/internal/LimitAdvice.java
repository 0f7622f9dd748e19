package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import dev.weir.method.internal.BeanLimits;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.SuspendedCall;
import dev.weir.runtime.internal.Weir;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/**
 * Limits the methods of one bean. The limit comes before the bean's other advice, so a refusal opens no transaction and
 * reaches whoever called an {@code @Async} method. Only a retry stands outside it, since each attempt is a call.
 */
final class LimitAdvice {
    private static final String END = LimitAdvice.class.getName();
    private static final boolean HAS_REACTOR_FOR_KOTLIN = Resources.hasClass("kotlinx.coroutines.reactor.MonoKt");
    private static final List<String> RETRIES = List.of(
            "org.springframework.retry.annotation.Retryable",
            "org.springframework.resilience.annotation.Retryable",
            "io.github.resilience4j.retry.annotation.Retry");

    private enum Kind {
        PLAIN,
        RETRIED,
        /** It runs on another thread, and returns nothing that tells when it has ended. */
        DETACHED
    }

    private record Limited(LimitedMethod limits, Kind kind) {}

    private final class OfKind extends StaticMethodMatcherPointcutAdvisor {
        private final transient Predicate<Kind> applies;

        OfKind(Predicate<Kind> applies, MethodInterceptor advice) {
            super(advice);
            this.applies = applies;
        }

        @Override
        public boolean matches(Method method, Class<?> target) {
            return find(method).filter(limited -> applies.test(limited.kind)).isPresent();
        }
    }

    private final Class<?> type;
    private final List<BeanLimits> limits;
    private final Supplier<Weir> weir;
    private final Map<Method, Optional<Limited>> byMethod = new ConcurrentHashMap<>();

    LimitAdvice(Class<?> type, List<BeanLimits> limits, Supplier<Weir> weir) {
        this.type = type;
        this.limits = limits;
        this.weir = weir;
    }

    void addTo(Advised proxy) {
        List<Advisor> others = List.of(proxy.getAdvisors());
        if (others.stream().anyMatch(OfKind.class::isInstance)) {
            // One object can be a bean under two names.
            return;
        }
        int afterRetry = afterLast(others, "(?s).*Retry.*");
        int afterAsync = afterLast(others, "(?s).*Async.*");
        OfKind retried = new OfKind(Kind.RETRIED::equals, this::limit);
        OfKind end = new OfKind(Kind.DETACHED::equals, LimitAdvice::tellEnd);
        proxy.addAdvisor(Math.max(afterRetry, afterAsync), afterRetry > afterAsync ? retried : end);
        proxy.addAdvisor(Math.min(afterRetry, afterAsync), afterRetry > afterAsync ? end : retried);
        proxy.addAdvisor(0, new OfKind(kind -> kind != Kind.RETRIED, this::limit));
    }

    /** An aspect's class shows only in its advice's text. */
    private static int afterLast(List<Advisor> advisors, String name) {
        return IntStream.range(0, advisors.size())
                        .filter(i -> advisors.get(i).getAdvice().toString().matches(name))
                        .max()
                        .orElse(-1)
                + 1;
    }

    private Optional<Limited> find(Method method) {
        return byMethod.computeIfAbsent(
                method,
                unused -> limits.stream()
                        .map(ofType -> ofType.of(method))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .map(found -> new Limited(found, kindOf(method))));
    }

    private Kind kindOf(Method method) {
        Predicate<String> has = annotation -> Stream.of(AopUtils.getMostSpecificMethod(method, type), type)
                .anyMatch(element -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                        .isPresent(annotation));
        if (RETRIES.stream().anyMatch(has)) {
            return Kind.RETRIED;
        }
        return has.test(Async.class.getName()) && !CompletionStage.class.isAssignableFrom(method.getReturnType())
                ? Kind.DETACHED
                : Kind.PLAIN;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The limit waits for that future.
    private @Nullable Object limit(MethodInvocation call) throws Exception {
        Limited limited = find(call.getMethod()).orElseThrow();
        if (isReactive(limited.limits)) {
            // Each subscription runs the rest of the advice again.
            return ReactorCalls.limit(
                    limited.limits,
                    limited.limits.suspends()
                            && new MethodParameter(call.getMethod(), -1)
                                    .getParameterType()
                                    .getName()
                                    .equals("kotlinx.coroutines.flow.Flow"),
                    weir,
                    call.getArguments(),
                    () -> proceed(((ProxyMethodInvocation) call).invocableClone()));
        }
        if (limited.limits.suspends()) {
            return SuspendedCall.run(
                    limited.limits,
                    weir.get(),
                    call.getArguments(),
                    arguments -> proceed(((ProxyMethodInvocation) call).invocableClone(arguments)));
        }
        if (limited.kind != Kind.DETACHED) {
            return limited.limits.call(weir.get(), call.getArguments(), () -> proceed(call));
        }
        CompletableFuture<@Nullable Object> end = new CompletableFuture<>();
        ((ProxyMethodInvocation) call).setUserAttribute(END, end);
        AtomicReference<@Nullable Object> result = new AtomicReference<>();
        limited.limits.call(weir.get(), call.getArguments(), () -> {
            result.set(proceed(call));
            return end;
        });
        return result.get();
    }

    /** Runs on the thread that {@code @Async} has moved the call to. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in the future that the limit holds.
    private static @Nullable Object tellEnd(MethodInvocation call) throws Throwable {
        @SuppressWarnings("unchecked") // The limit has put it there.
        CompletableFuture<@Nullable Object> end = (CompletableFuture<@Nullable Object>)
                requireNonNull(((ProxyMethodInvocation) call).getUserAttribute(END));
        try {
            Object result = call.proceed();
            if (result instanceof CompletionStage<?> inner) {
                inner.whenComplete((value, failure) -> Futures.complete(end, value, failure));
            } else {
                end.complete(result);
            }
            return result;
        } catch (Throwable thrown) {
            end.completeExceptionally(thrown);
            throw thrown;
        }
    }

    private static @Nullable Object proceed(MethodInvocation call) throws Exception {
        try {
            return call.proceed();
        } catch (Throwable thrown) {
            ReflectionUtils.rethrowException(thrown);
            throw new IllegalStateException(thrown);
        }
    }

    /**
     * With Kotlin's library for Reactor, Spring shows its advice a {@code suspend} function as one that returns a
     * {@code Mono}.
     */
    static boolean isReactive(LimitedMethod method) {
        return SpringMvc.HAS_REACTOR
                && (ReactorCalls.limits(method.returns()) || (method.suspends() && HAS_REACTOR_FOR_KOTLIN));
    }
}
