package dev.weir.spring.internal;

import dev.weir.method.internal.LimitedMethod;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * A controller's method that returns a plain value cannot wait for the store, so it is paid for just before it is
 * called.
 */
record PrepayingAdapter(LimitedBeans limited, ObjectProvider<RequestMappingHandlerAdapter> usual)
        implements HandlerAdapter, Ordered {
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private Optional<LimitedMethod> limitsOf(Object handler) {
        return handler instanceof HandlerMethod method
                ? limited.limitsOf(method.getBeanType())
                        .map(limits -> limits.of(method.getMethod()))
                        .filter(limits -> !LimitAdvice.isReactive(limits) && !limits.returnsStage())
                : Optional.empty();
    }

    @Override
    public boolean supports(Object handler) {
        return limitsOf(handler).isPresent();
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange web, Object handler) {
        RequestMappingHandlerAdapter adapter = usual.getObject();
        FluxExchange exchange = FluxExchange.of(web);
        return exchange == null
                ? adapter.handle(web, handler)
                : Reactors.after(() ->
                                exchange.prepay(limitsOf(handler).orElseThrow().costsWithoutArguments(exchange.active)))
                        .thenReturn(Mono.defer(() -> adapter.handle(web, handler)))
                        .onErrorResume(refusal -> Mono.just(adapter.handleError(web, refusal)))
                        .flatMap(result -> result);
    }
}
