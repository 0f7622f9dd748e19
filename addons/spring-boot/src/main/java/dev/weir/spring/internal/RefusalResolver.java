package dev.weir.spring.internal;

import dev.weir.http.internal.PasswordCheck;
import dev.weir.http.internal.Rejection;
import dev.weir.servlet.internal.FilterCore;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers Weir's exceptions as the filter would, ahead of a catch-all. A handler for just such an exception wins. */
final class RefusalResolver implements HandlerExceptionResolver, Ordered {
    private final ApplicationContext context;
    private final Map<List<Class<?>>, Boolean> handled = new ConcurrentHashMap<>();

    RefusalResolver(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (SpringMvc.isFailedSignIn(thrown)) {
            PasswordCheck.noteFailure();
        }
        if (Rejection.causing(thrown) == null) {
            return null;
        }
        Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : Object.class;
        if (handled.computeIfAbsent(
                List.of(controller, thrown.getClass()), unused -> hasOwnHandler(controller, thrown))) {
            return null;
        }
        try {
            return FilterCore.answer(thrown, request, response) ? new ModelAndView() : null;
        } catch (IOException clientIsGone) {
            return new ModelAndView();
        }
    }

    private boolean hasOwnHandler(Class<?> controller, Exception thrown) {
        Stream<Class<?>> advice = ControllerAdviceBean.findAnnotatedBeans(context).stream()
                .filter(bean -> bean.isApplicableToBeanType(controller))
                .map(ControllerAdviceBean::getBeanType);
        return thrown.getClass().getName().startsWith("dev.weir.")
                && Stream.concat(Stream.of(controller), advice)
                        .filter(Objects::nonNull)
                        .map(ExceptionHandlerMethodResolver::new)
                        .anyMatch(handlers -> !Objects.equals(
                                handlers.resolveMethodByExceptionType(thrown.getClass()),
                                handlers.resolveMethodByExceptionType(RuntimeException.class)));
    }
}
