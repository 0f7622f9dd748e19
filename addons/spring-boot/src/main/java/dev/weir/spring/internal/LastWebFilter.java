package dev.weir.spring.internal;

import dev.weir.config.internal.Stage;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Stands after Spring Security and the application's own filters on WebFlux, and applies the policies' paths. */
record LastWebFilter(FluxAnswers answers) implements WebFilter, Ordered {
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange web, WebFilterChain chain) {
        FluxExchange exchange = FluxExchange.of(web);
        return exchange == null
                ? chain.filter(web)
                : exchange.enter(web)
                        .then(Reactors.after(() -> exchange.reach(Stage.FILTER)))
                        .then(Mono.defer(
                                () -> exchange.isOwnRoute() ? answers.serve(exchange, web) : chain.filter(web)));
    }
}
