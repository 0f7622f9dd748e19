package dev.weir.spring.internal;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Answers Weir's exceptions from a WebFlux controller, ahead of a catch-all. An advice for just such an exception wins.
 */
@ControllerAdvice
final class FluxRefusals implements Ordered {
    private final FluxAnswers answers;
    private final ListableBeanFactory beans;

    FluxRefusals(FluxAnswers answers, ListableBeanFactory beans) {
        this.answers = answers;
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        boolean hasOwnHandler = Stream.of(beans.getBeanNamesForAnnotation(ControllerAdvice.class))
                .<Class<?>>map(beans::getType)
                .filter(type -> type != null && type != FluxRefusals.class)
                .map(ExceptionHandlerMethodResolver::new)
                .anyMatch(handlers -> !Objects.equals(
                        handlers.resolveMethodByExceptionType(RateLimitExceededException.class),
                        handlers.resolveMethodByExceptionType(RuntimeException.class)));
        return hasOwnHandler ? LOWEST_PRECEDENCE : HIGHEST_PRECEDENCE;
    }

    @ExceptionHandler({RateLimitExceededException.class, RateLimiterUnavailableException.class, BadCallException.class})
    Mono<Void> answer(RuntimeException thrown, ServerWebExchange web) {
        return answers.reject(thrown, web);
    }
}
