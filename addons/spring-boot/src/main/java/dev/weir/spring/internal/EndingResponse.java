package dev.weir.spring.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.atomic.AtomicLong;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Adds the limits' headers, and holds the response's end back until its slots are free on every node. */
final class EndingResponse extends ServerHttpResponseDecorator {
    private final FluxExchange exchange;

    EndingResponse(ServerHttpResponse response, FluxExchange exchange) {
        super(response);
        this.exchange = exchange;
        response.beforeCommit(() -> {
            exchange.sendHeaders(exchange.status(), response.getHeaders()::set, response.getHeaders()::add);
            return Mono.empty();
        });
    }

    private Mono<Void> settled() {
        return Reactors.after(
                () -> exchange.endsWithResponse() ? exchange.settleAhead(exchange.status()) : completedFuture(true));
    }

    private boolean mayHoldSlots() {
        return exchange.endsWithResponse() || exchange.active.hasAnnotations;
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        if (!mayHoldSlots()) {
            return super.writeWith(body);
        }
        if (body instanceof Mono<? extends DataBuffer> whole) {
            return super.writeWith(whole.flatMap(this::afterSettling));
        }
        AtomicLong written = new AtomicLong();
        return super.writeWith(Flux.<DataBuffer>from(body)
                .concatMap(
                        part -> written.addAndGet(part.readableByteCount())
                                        == getHeaders().getContentLength()
                                ? afterSettling(part)
                                : Mono.just(part),
                        0)
                .concatWith(settled().then(Mono.empty())));
    }

    private Mono<DataBuffer> afterSettling(DataBuffer last) {
        return Mono.just(last).delayUntil(same -> settled()).doOnDiscard(DataBuffer.class, DataBufferUtils::release);
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        return super.writeAndFlushWith(
                mayHoldSlots()
                        ? Flux.<Publisher<? extends DataBuffer>>from(body)
                                .concatWith(settled().then(Mono.empty()))
                        : body);
    }

    @Override
    public Mono<Void> setComplete() {
        return settled().then(Mono.defer(super::setComplete));
    }
}
