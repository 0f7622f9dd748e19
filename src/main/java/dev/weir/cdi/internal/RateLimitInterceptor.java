package dev.weir.cdi.internal;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.LimitedMethod;
import dev.weir.method.internal.SuspendedCall;
import dev.weir.runtime.internal.Application;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Runs before {@code @Transactional} (200) and Fault Tolerance, so a refusal opens no transaction and feeds no retry.
 */
@Interceptor
@RateLimited
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class RateLimitInterceptor implements Serializable {
    private static final long serialVersionUID = 1L;

    private final WeirExtension extension;

    @Inject
    public RateLimitInterceptor(WeirExtension extension) {
        this.extension = extension;
    }

    @AroundInvoke
    public @Nullable Object limit(InvocationContext invocation) throws Exception {
        LimitedMethod limits = extension
                .limitsOf(invocation.getTarget().getClass(), invocation.getMethod())
                .orElse(null);
        if (limits == null || Application.HAS_SPRING_STARTER) {
            return invocation.proceed();
        }
        return limits.suspends()
                ? SuspendedCall.run(limits, Application.weir(), invocation.getParameters(), arguments -> {
                    invocation.setParameters(arguments);
                    return invocation.proceed();
                })
                : limits.call(Application.weir(), invocation.getParameters(), invocation::proceed);
    }
}
