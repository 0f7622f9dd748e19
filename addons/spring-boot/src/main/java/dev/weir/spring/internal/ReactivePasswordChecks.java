package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.internal.Request;
import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.PasswordCheck;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authentication.ReactiveAuthenticationManagerResolver;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.authentication.AuthenticationWebFilter;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Does for reactive Spring Security what {@link PasswordChecks} does for servlets. */
final class ReactivePasswordChecks implements BeanPostProcessor {
    private static final String FIELD = "authenticationManagerResolver";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof SecurityWebFilterChain chain) {
            chain.getWebFilters()
                    .ofType(AuthenticationWebFilter.class)
                    .subscribe(ReactivePasswordChecks::watchManagerOf);
        }
        if (!(bean instanceof ReactiveAuthenticationManager manager)) {
            return bean;
        }
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(
                !Modifier.isFinal(bean.getClass().getModifiers()) && !Proxy.isProxyClass(bean.getClass()));
        proxy.addAdvice((MethodInterceptor) call -> call.getMethod().getName().equals("authenticate")
                        && call.getArguments()[0] instanceof Authentication tried
                ? watch(manager, tried)
                : call.proceed());
        // A final class of the application's may be injected by its own name, which a proxy would break.
        return proxy.isProxyTargetClass() || ClassUtils.isLambdaClass(bean.getClass()) ? proxy.getProxy() : bean;
    }

    private static void watchManagerOf(AuthenticationWebFilter filter) {
        DirectFieldAccessor fields = new DirectFieldAccessor(filter);
        @SuppressWarnings("unchecked") // It is the field's type.
        ReactiveAuthenticationManagerResolver<ServerWebExchange> resolver =
                (ReactiveAuthenticationManagerResolver<ServerWebExchange>)
                        requireNonNull(fields.getPropertyValue(FIELD));
        fields.setPropertyValue(FIELD, (ReactiveAuthenticationManagerResolver<ServerWebExchange>)
                web -> resolver.resolve(web).map(manager -> tried -> watch(manager, tried)));
    }

    private static Mono<Authentication> watch(ReactiveAuthenticationManager manager, Authentication tried) {
        if (!(tried instanceof UsernamePasswordAuthenticationToken)) {
            return manager.authenticate(tried);
        }
        return Mono.deferContextual(context -> {
            // A filter's manager may be a bean too, and both are watched.
            if (context.hasKey(ReactivePasswordChecks.class)
                    || !(context.getOrDefault(Request.class, null) instanceof HttpExchange exchange)) {
                return manager.authenticate(tried);
            }
            CompletableFuture<PasswordCheck> check = PasswordCheck.begin(exchange, tried.getName());
            return Reactors.after(() -> check)
                    .then(Mono.defer(() -> manager.authenticate(tried)))
                    .doOnNext(result -> {
                        if (result.isAuthenticated()) {
                            check.join().succeeded();
                        }
                    })
                    .doOnError(SpringMvc::isFailedSignIn, wrong -> check.join().failed())
                    .contextWrite(Context.of(ReactivePasswordChecks.class, true));
        });
    }
}
