package dev.weir.quarkus.internal;

import dev.weir.http.internal.PasswordCheck;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.request.UsernamePasswordAuthenticationRequest;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Shows Weir each password that Quarkus checks, and the result, which then decides a login's refund. */
@Interceptor
@ChecksPasswords
@Priority(Interceptor.Priority.PLATFORM_BEFORE)
public class PasswordInterceptor {
    @AroundInvoke
    @Nullable
    Object watch(InvocationContext invocation) throws Exception {
        VertxExchange exchange = VertxExchange.current();
        if (exchange == null
                || invocation.getMethod().getReturnType() != Uni.class
                || invocation.getParameters().length == 0
                || !(invocation.getParameters()[0] instanceof UsernamePasswordAuthenticationRequest tried)) {
            return invocation.proceed();
        }
        return Uni.createFrom()
                .<PasswordCheck>emitter(told -> {
                    CompletableFuture<PasswordCheck> begun = PasswordCheck.begin(exchange, tried.getUsername());
                    exchange.after(begun, refusal -> {
                        if (refusal == null) {
                            told.complete(begun.join());
                        } else {
                            told.fail(refusal);
                        }
                    });
                })
                .chain(Unchecked.function(check -> ((Uni<?>) invocation.proceed())
                        .onItem()
                        .ifNotNull()
                        .invoke(check::succeeded)
                        .onFailure(AuthenticationFailedException.class)
                        .invoke(check::failed)));
    }
}
