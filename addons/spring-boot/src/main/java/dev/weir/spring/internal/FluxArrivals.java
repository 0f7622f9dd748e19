package dev.weir.spring.internal;

import dev.weir.internal.support.Resources;
import dev.weir.runtime.internal.Weir;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.util.context.Context;

/** Keeps the real peer and the forwarded headers, which Spring and Netty replace with what the client has written. */
record FluxArrivals(Weir weir) implements HttpHandlerDecoratorFactory {
    private static final boolean HAS_NETTY = Resources.hasClass("reactor.netty.http.server.HttpServerRequest");

    /** In Reactor's context, for a request with forwarded headers. */
    record Sent(String peer, List<String> forwarded, List<String> standard) {}

    @Override
    public HttpHandler apply(HttpHandler handler) {
        return (request, response) -> {
            List<String> forwarded =
                    lines(request, weir.settings.active().settings.proxies().header());
            List<String> standard = lines(request, "Forwarded");
            String peer = forwarded.isEmpty() && standard.isEmpty() ? null : realPeer(request);
            Mono<Void> handled = handler.handle(request, response);
            return peer == null
                    ? handled
                    : handled.contextWrite(Context.of(Sent.class, new Sent(peer, forwarded, standard)));
        };
    }

    /** Spring 6 and 7 have no method in common that gives all lines of one header. */
    static List<String> lines(ServerHttpRequest request, String name) {
        HttpHeaders headers = request.getHeaders();
        if (headers.getFirst(name) == null) {
            return List.of();
        }
        List<String> lines = new ArrayList<>();
        headers.forEach((header, values) -> {
            if (lines.isEmpty() && header.equalsIgnoreCase(name)) {
                lines.addAll(values);
            }
        });
        return lines;
    }

    private static @Nullable String realPeer(ServerHttpRequest request) {
        return textOf(
                HAS_NETTY
                                && request instanceof AbstractServerHttpRequest own
                                && own.getNativeRequest() instanceof HttpServerRequest netty
                        ? netty.connectionRemoteAddress()
                        : request.getRemoteAddress());
    }

    static @Nullable String textOf(@Nullable SocketAddress address) {
        return address instanceof InetSocketAddress peer
                ? (peer.isUnresolved()
                        ? peer.getHostString()
                        : peer.getAddress().getHostAddress())
                : null;
    }
}
