package dev.weir.spring.internal;

import dev.weir.http.internal.PasswordCheck;
import jakarta.servlet.Filter;
import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AbstractAuthenticationProcessingFilter;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;

/**
 * Shows Weir each password that Spring Security checks, and the result. Spring Security's events would not do: a manager
 * that the application makes itself publishes none, and none comes before the check.
 *
 * <p>A manager that is a bean, or that Spring Security has built, gets a proxy. One that was handed straight to a login
 * filter is wrapped there.
 */
final class PasswordChecks implements BeanPostProcessor {
    /** A manager asks its parent, and both are watched. */
    private static final ThreadLocal<@Nullable Boolean> IS_CHECKING = new ThreadLocal<>();

    private static final String FIELD = "authenticationManager";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof SecurityFilterChain chain) {
            chain.getFilters().forEach(PasswordChecks::watchManagerOf);
        }
        // Only a class that can be subclassed is safe to put a proxy in the place of.
        return bean instanceof ProviderManager
                        && !Modifier.isFinal(bean.getClass().getModifiers())
                ? watched(bean, true)
                : bean;
    }

    private static void watchManagerOf(Filter filter) {
        if (filter instanceof AbstractAuthenticationProcessingFilter || filter instanceof BasicAuthenticationFilter) {
            DirectFieldAccessor fields = new DirectFieldAccessor(filter);
            if (fields.getPropertyType(FIELD) == AuthenticationManager.class
                    && fields.getPropertyValue(FIELD) instanceof AuthenticationManager manager) {
                fields.setPropertyValue(FIELD, watched(manager, false));
            }
        }
    }

    private static Object watched(Object manager, boolean keepsClass) {
        ProxyFactory proxy = new ProxyFactory();
        proxy.setTarget(manager);
        proxy.setProxyTargetClass(keepsClass);
        proxy.addInterface(AuthenticationManager.class);
        proxy.addAdvice((MethodInterceptor) PasswordChecks::watch);
        return proxy.getProxy(PasswordChecks.class.getClassLoader());
    }

    private static @Nullable Object watch(MethodInvocation call) throws Throwable {
        if (!call.getMethod().getName().equals("authenticate")
                || IS_CHECKING.get() != null
                || !(call.getArguments()[0] instanceof UsernamePasswordAuthenticationToken tried)) {
            return call.proceed();
        }
        PasswordCheck check = PasswordCheck.begin(tried.getName());
        if (check == null) {
            return call.proceed();
        }
        IS_CHECKING.set(true);
        try {
            Object result = call.proceed();
            if (result instanceof Authentication signedIn && signedIn.isAuthenticated()) {
                check.succeeded();
            }
            return result;
        } catch (AuthenticationException e) {
            if (SpringMvc.isFailedSignIn(e)) {
                check.failed();
            }
            throw e;
        } finally {
            IS_CHECKING.remove();
        }
    }
}
