package dev.weir.spring.internal;

import dev.weir.http.internal.AsyncExchange;
import dev.weir.http.internal.BodyFields;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads a body for the policies, and gives the application a request that still has all of it. */
final class ReadAheadBody {
    private ReadAheadBody() {}

    /** It stops past the largest body that Weir parses, and leaves the rest with the server until the application asks. */
    static Mono<ServerHttpRequest> of(ServerHttpRequest request, AsyncExchange exchange) {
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
