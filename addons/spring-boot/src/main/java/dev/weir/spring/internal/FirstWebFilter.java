package dev.weir.spring.internal;

import dev.weir.caller.internal.Request;
import dev.weir.http.internal.AsyncExchange;
import dev.weir.http.internal.HttpExchange;
import dev.weir.internal.account.CallResult;
import dev.weir.runtime.internal.Weir;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.core.Ordered;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Stands before the application's filters on WebFlux. It begins and ends each exchange, and answers Weir's exceptions.
 */
record FirstWebFilter(Weir weir, FluxAnswers answers, Supplier<ServerCodecConfigurer> codecs)
        implements WebFilter, Ordered {
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 10;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange web, WebFilterChain chain) {
        // Gateway sends a forwarded request through the filters again.
        if (!AsyncExchange.isNeededBy(weir) || FluxExchange.of(web) != null) {
            return chain.filter(web);
        }
        return Mono.deferContextual(context ->
                pass(new FluxExchange(weir, web, context.getOrDefault(FluxArrivals.Sent.class, null)), web, chain));
    }

    private Mono<Void> pass(FluxExchange exchange, ServerWebExchange web, WebFilterChain chain) {
        web.getAttributes().put(HttpExchange.ATTRIBUTE, exchange);
        ServerHttpResponse response = new EndingResponse(web.getResponse(), exchange);
        Function<ServerWebExchange, Mono<Void>> application = read -> Reactors.after(exchange::arrive)
                .then(Mono.defer(
                        () -> chain.filter(read.mutate().response(response).build())));
        return (exchange.wantsBody()
                        ? ReadAheadBody.serve(web, exchange, codecs.get(), application)
                        : application.apply(web))
                .onErrorResume(thrown -> answers.reject(thrown, web))
                .doOnSuccess(done -> exchange.end(exchange.status()))
                .doOnError(thrown -> exchange.end(
                        response.isCommitted() ? exchange.status() : SpringMvc.INSTANCE.statusOfFailure(thrown, false)))
                .doOnCancel(() -> exchange.end(response.isCommitted() ? exchange.status() : CallResult.UNKNOWN_STATUS))
                .contextWrite(Context.of(Request.class, exchange));
    }
}
