package dev.weir.spring.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import dev.weir.method.internal.Framework;
import java.io.Closeable;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.InternalAuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.stereotype.Controller;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.RequestMapping;

/** Limited methods as Spring calls them. Spring's web classes may be absent. */
final class SpringMvc implements Framework {
    static final Framework INSTANCE = new SpringMvc();

    private static final boolean HAS_SECURITY =
            Resources.hasClass("org.springframework.security.core.AuthenticationException");
    private static final boolean HAS_WEB = Resources.hasClass("org.springframework.http.ResponseEntity");

    @Override
    public Request outsideRequest() {
        return Request.NONE;
    }

    /** A view, an annotation or an exception handler can each set the status after a controller's method has ended. */
    @Override
    public boolean answersLater(Class<?> bean, Method method) {
        return HAS_WEB
                && AnnotatedElementUtils.hasAnnotation(bean, Controller.class)
                && AnnotatedElementUtils.hasAnnotation(method, RequestMapping.class);
    }

    @Override
    public int statusOfResult(@Nullable Object result) {
        return HAS_WEB && result instanceof ResponseEntity<?> response
                ? response.getStatusCode().value()
                : 200;
    }

    @Override
    public int statusOfFailure(Throwable thrown, boolean answersLater) {
        if (answersLater) {
            return CallResult.UNKNOWN_STATUS;
        }
        if (isFailedSignIn(Futures.unwrap(thrown))) {
            return 401;
        }
        return HAS_WEB && Futures.unwrap(thrown) instanceof ErrorResponse answer
                ? answer.getStatusCode().value()
                : 500;
    }

    @Override
    public @Nullable Object entityOf(@Nullable Object result) {
        return HAS_WEB && result instanceof HttpEntity<?> response ? response.getBody() : result;
    }

    @Override
    public boolean isStream(@Nullable Object result) {
        return entityOf(result) instanceof Closeable;
    }

    @Override
    public boolean isClient(Class<?> bean) {
        return bean.isInterface()
                && Stream.of(bean.getMethods())
                        .anyMatch(method -> MergedAnnotations.from(method)
                                .isPresent("org.springframework.web.service.annotation.HttpExchange"));
    }

    /** A directory of users that is down has not found any password wrong. */
    static boolean isFailedSignIn(Throwable thrown) {
        return HAS_SECURITY
                && thrown instanceof AuthenticationException
                && !(thrown instanceof InternalAuthenticationServiceException);
    }
}
