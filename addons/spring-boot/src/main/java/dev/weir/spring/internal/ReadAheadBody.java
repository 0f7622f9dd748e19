package dev.weir.spring.internal;

import dev.weir.http.internal.AsyncExchange;
import dev.weir.http.internal.BodyFields;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads a body for the policies, and gives the application a request that still has all of it. */
final class ReadAheadBody {
    private ReadAheadBody() {}

    /** Reads the body, and then has the application serve the request. */
    static Mono<Void> serve(
            ServerWebExchange web,
            AsyncExchange exchange,
            ServerCodecConfigurer codecs,
            Function<ServerWebExchange, Mono<Void>> application) {
        return read(web.getRequest(), exchange).flatMap(request -> {
            // An exchange parses forms from the request that it was made with, whose body is gone by now.
            ServerWebExchange parser = new DefaultServerWebExchange(
                    request,
                    web.getResponse(),
                    unused -> web.getSession(),
                    codecs,
                    new AcceptHeaderLocaleContextResolver());
            ServerWebExchange shown =
                    new ServerWebExchangeDecorator(web.mutate().request(request).build()) {
                        @Override
                        public Mono<MultiValueMap<String, String>> getFormData() {
                            return parser.getFormData();
                        }

                        @Override
                        public Mono<MultiValueMap<String, Part>> getMultipartData() {
                            return parser.getMultipartData();
                        }
                    };
            return Mono.usingWhen(Mono.just(shown), application, served -> parser.cleanupMultipart());
        });
    }

    /**
     * It stops past the largest body that Weir parses, and leaves the rest with the server until the application asks.
     */
    private static Mono<ServerHttpRequest> read(ServerHttpRequest request, AsyncExchange exchange) {
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        Flux<byte[]> parts = request.getBody().map(ReadAheadBody::copyOf);
        Flux<byte[]> shared = parts.publish(1).autoConnect();
        return shared.doOnNext(start::writeBytes)
                .takeUntil(part -> start.size() > BodyFields.LARGEST_BODY)
                .then(Mono.fromSupplier(() -> {
                    byte[] kept = start.toByteArray();
                    exchange.setBody(ByteBuffer.wrap(kept));
                    Flux<byte[]> again =
                            kept.length > BodyFields.LARGEST_BODY ? shared.startWith(kept) : Flux.just(kept);
                    return new ServerHttpRequestDecorator(request) {
                        @Override
                        public Flux<DataBuffer> getBody() {
                            return again.filter(part -> part.length > 0)
                                    .map(DefaultDataBufferFactory.sharedInstance::wrap);
                        }
                    };
                }));
    }

    /** A copy needs no release, however the request ends. */
    private static byte[] copyOf(DataBuffer part) {
        byte[] bytes = new byte[part.readableByteCount()];
        DataBufferUtils.release(part.read(bytes));
        return bytes;
    }
}
