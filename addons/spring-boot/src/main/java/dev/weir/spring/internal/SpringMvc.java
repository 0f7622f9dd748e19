package dev.weir.spring.internal;

import dev.weir.caller.internal.Request;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.client.PartnerAnswer;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import dev.weir.method.internal.Framework;
import dev.weir.method.internal.LostAnnotations;
import java.io.Closeable;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.InternalAuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.RequestMapping;

/** Limited methods as Spring calls them. Spring's web classes may be absent. */
final class SpringMvc implements Framework {
    static final Framework INSTANCE = new SpringMvc();

    private static final List<String> CLIENTS = List.of(
            "org.springframework.web.service.annotation.HttpExchange",
            "org.springframework.cloud.openfeign.FeignClient");
    private static final List<String> HELPERS_OF_HANDLERS = Stream.of(
                    "InitBinder", "ModelAttribute", "ExceptionHandler")
            .map("org.springframework.web.bind.annotation."::concat)
            .toList();
    private static final List<Class<?>> LIFECYCLES = List.of(
            Ordered.class,
            Lifecycle.class,
            SmartLifecycle.class,
            SmartInitializingSingleton.class,
            DisposableBean.class);
    private static final boolean HAS_SERVLET_WEB =
            Resources.hasClass("org.springframework.web.servlet.DispatcherServlet");
    private static final boolean HAS_SECURITY =
            Resources.hasClass("org.springframework.security.core.AuthenticationException");
    static final boolean HAS_REACTOR = Resources.hasClass("reactor.core.publisher.Mono");
    private static final boolean HAS_WEB = Resources.hasClass("org.springframework.http.ResponseEntity");

    @Override
    public Request currentCaller() {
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
                && Stream.<AnnotatedElement>concat(Stream.of(bean), Stream.of(bean.getMethods()))
                        .anyMatch(element -> hasAny(element, CLIENTS));
    }

    /** Whether no class will implement an interface, because it is a client or a repository. */
    static boolean isImplementedByProxy(Class<?> type) {
        return INSTANCE.isClient(type)
                || hasAny(type, List.of("org.apache.ibatis.annotations.Mapper"))
                || LostAnnotations.supertypes(type)
                        .anyMatch(parent -> parent.getName().equals("org.springframework.data.repository.Repository"));
    }

    @Override
    public boolean isCallback(Class<?> bean, Method method) {
        return (hasAny(method, HELPERS_OF_HANDLERS) && !answersLater(bean, method))
                || ReflectionUtils.isObjectMethod(method)
                || LIFECYCLES.stream()
                        .anyMatch(type -> type.isAssignableFrom(bean) && ClassUtils.hasMethod(type, method));
    }

    private static boolean hasAny(AnnotatedElement element, List<String> annotations) {
        MergedAnnotations present = MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
        return annotations.stream().anyMatch(present::isPresent);
    }

    @Override
    public @Nullable CompletionStage<?> valueToCome(@Nullable Object result) {
        return HAS_SERVLET_WEB ? LaterValues.of(result) : null;
    }

    /** A directory of users that is down has not found any password wrong. */
    static boolean isFailedSignIn(Throwable thrown) {
        return HAS_SECURITY
                && thrown instanceof AuthenticationException
                && !(thrown instanceof InternalAuthenticationServiceException);
    }

    @Override
    public Executor workers() {
        return HAS_REACTOR ? Reactors.WORKERS : Runnable::run;
    }

    @Override
    public Executor here(Executor otherwise) {
        return HAS_REACTOR && Reactors.isEventLoop() ? Reactors.here() : otherwise;
    }

    @Override
    public @Nullable PartnerAnswer answerIn(Object outcome) {
        return HAS_WEB ? SpringAnswers.in(outcome) : null;
    }

    @Override
    public boolean isEndpoint(Class<?> bean, Method method) {
        return answersLater(bean, method);
    }
}
