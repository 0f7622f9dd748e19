package dev.weir.quarkus.internal;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.SuspendedCall;
import dev.weir.runtime.internal.Weir;
import jakarta.annotation.Priority;
import jakarta.inject.Provider;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Runs before {@code @Transactional} and Fault Tolerance, so a refusal opens no transaction and feeds no retry. */
@Interceptor
@RateLimited
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class LimitInterceptor {
    private final Provider<QuarkusWeir> running;

    LimitInterceptor(Provider<QuarkusWeir> running) {
        this.running = running;
    }

    @AroundInvoke
    @Nullable
    Object limit(InvocationContext invocation) throws Exception {
        QuarkusWeir quarkus = running.get();
        LimitedMethod method = quarkus.limitsOf(invocation.getTarget().getClass(), invocation.getMethod())
                .orElse(null);
        if (method == null) {
            return invocation.proceed();
        }
        Weir weir = quarkus.weir();
        if (method.suspends()) {
            return SuspendedCall.run(method, weir, invocation.getParameters(), arguments -> {
                invocation.setParameters(arguments);
                return invocation.proceed();
            });
        }
        return MutinyCalls.limits(method.returns())
                ? MutinyCalls.limit(method, weir, invocation.getParameters(), invocation::proceed)
                : method.call(weir, invocation.getParameters(), invocation::proceed);
    }
}
