package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.weir.http.internal.BodyFields;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.impl.RoutingContextInternal;
import java.nio.ByteBuffer;

/** Reads a body for the policies, and leaves it where Quarkus looks for one that has been read. */
final class VertxBodies {
    private VertxBodies() {}

    /** A request cannot be given its bytes back, so this reads all of them, up to Quarkus's own limit. */
    static void read(VertxExchange exchange, Runnable next) {
        RoutingContext routing = exchange.routing;
        HttpServerRequest request = routing.request();
        if (routing.body().available() || request.isEnded()) {
            keep(exchange, requireNonNullElseGet(routing.body().buffer(), Buffer::buffer));
            next.run();
            return;
        }
        long most =
                requireNonNullElse(routing.<Long>get(VertxHttpRecorder.MAX_REQUEST_SIZE_KEY), (long) Integer.MAX_VALUE);
        Buffer body = Buffer.buffer();
        // A reactive route takes a form's fields from Vert.x.
        request.setExpectMultipart(exchange.method.equals("POST")
                && requireNonNullElse(exchange.header("Content-Type"), "")
                        .startsWith("application/x-www-form-urlencoded"));
        request.handler(part -> {
            if (body.length() + (long) part.length() <= most) {
                body.appendBuffer(part);
            } else if (!routing.failed()) {
                routing.fail(413);
            }
        });
        request.endHandler(ended -> {
            if (!routing.failed()) {
                ((RoutingContextInternal) routing).setBody(body);
                keep(exchange, body);
                next.run();
            }
        });
        if ("100-continue".equalsIgnoreCase(exchange.header("Expect"))) {
            routing.response().writeContinue();
        }
        request.resume();
    }

    private static void keep(VertxExchange exchange, Buffer body) {
        exchange.setBody(ByteBuffer.wrap(body.getBytes(0, Math.min(body.length(), BodyFields.LARGEST_BODY + 1))));
    }
}
