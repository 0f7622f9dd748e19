package dev.weir.spring.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.admin.internal.AdminRoutes;
import dev.weir.http.internal.Answer;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Writes Weir's own responses on WebFlux: refusals, the operator's page and the usage route. */
record FluxAnswers(ObjectProvider<HandlerMapping> mappings) {
    private static final String CSRF_TOKEN = "org.springframework.security.web.server.csrf.CsrfToken";

    /** Passes on an exception that is none of Weir's, or that comes too late. */
    Mono<Void> reject(Throwable thrown, ServerWebExchange web) {
        Rejection rejection = Rejection.causing(thrown);
        FluxExchange exchange = FluxExchange.of(web);
        ServerHttpResponse response = web.getResponse();
        if (rejection == null || exchange == null || response.isCommitted()) {
            return Mono.error(thrown);
        }
        return allowOrigin(web).then(Mono.defer(() -> {
            Reply reply = exchange.beginRejection(rejection);
            response.getHeaders().clearContentHeaders();
            response.setRawStatusCode(reply.status());
            response.getHeaders().set("Content-Type", reply.contentType());
            response.getHeaders().setContentLength(reply.body().remaining());
            return response.writeWith(Mono.just(response.bufferFactory().wrap(reply.body())));
        }));
    }

    /**
     * A mapping sets the CORS headers as it finds a handler. Without them a browser's script never sees the refusal.
     */
    private Mono<Void> allowOrigin(ServerWebExchange web) {
        return web.getRequest().getHeaders().getOrigin() == null
                        || web.getResponse().getHeaders().getAccessControlAllowOrigin() != null
                ? Mono.empty()
                : Flux.fromStream(mappings::orderedStream)
                        .concatMap(mapping -> mapping.getHandler(web.mutate()
                                .response(new Unsent(web.getResponse()))
                                .build()))
                        .next()
                        .onErrorComplete()
                        .then();
    }

    /** A mapping completes the response of an origin that it does not allow. */
    private static final class Unsent extends ServerHttpResponseDecorator {
        Unsent(ServerHttpResponse response) {
            super(response);
        }

        @Override
        public Mono<Void> setComplete() {
            return Mono.empty();
        }
    }

    Mono<Void> serve(FluxExchange exchange, ServerWebExchange web) {
        ServerHttpResponse response = web.getResponse();
        return offerCsrfToken(exchange, web)
                .then(Mono.fromSupplier(() -> AdminRoutes.answer(exchange)).subscribeOn(Schedulers.boundedElastic()))
                .flatMap(answer -> send(answer, response))
                .onErrorResume(
                        RateLimiterUnavailableException.class,
                        beforeFirstByte -> send(AdminRoutes.unavailable(exchange.method), response));
    }

    /** Spring Security refuses a POST without its token, so the operator's page must be told that. */
    private static Mono<Void> offerCsrfToken(FluxExchange exchange, ServerWebExchange web) {
        return exchange.adminRoute != null && web.getAttribute(CSRF_TOKEN) instanceof Mono<?> token
                ? token.doOnNext(found -> exchange.setResponseHeader("X-Weir-Send", headerOf(found)))
                        .then()
                : Mono.empty();
    }

    /** Spring reads this class's signatures, so none may name a type that only Spring Security brings. */
    private static String headerOf(Object csrfToken) {
        CsrfToken token = (CsrfToken) csrfToken;
        return token.getHeaderName() + " " + token.getToken();
    }

    private static Mono<Void> send(Answer answer, ServerHttpResponse response) {
        response.getHeaders().clearContentHeaders();
        response.setRawStatusCode(answer.status());
        answer.headers().forEach(response.getHeaders()::set);
        return response.writeWith(DataBufferUtils.outputStreamPublisher(
                out -> {
                    try {
                        answer.body().writeTo(out);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                response.bufferFactory(),
                Reactors.WORKERS));
    }
}
