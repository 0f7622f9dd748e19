package dev.weir.quarkus.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.admin.internal.AdminRoutes;
import dev.weir.http.internal.Answer;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes Weir's own responses on Quarkus: refusals, the operator's page and the usage route. */
final class VertxAnswers {
    private VertxAnswers() {}

    /** False if the exception is none of Weir's, or comes too late. */
    static boolean reject(@Nullable VertxExchange exchange, @Nullable Throwable thrown) {
        Rejection rejection = thrown == null ? null : Rejection.causing(thrown);
        if (exchange == null || rejection == null || exchange.routing.response().headWritten()) {
            return false;
        }
        Reply reply = exchange.beginRejection(rejection);
        // A body that nobody reads would block the connection's next request.
        exchange.routing.request().resume();
        exchange.routing
                .response()
                .setStatusCode(reply.status())
                .putHeader("Content-Type", reply.contentType())
                .end(Buffer.buffer(reply.body().array()));
        return true;
    }

    static void serve(VertxExchange exchange) {
        RoutingContext routing = exchange.routing;
        routing.request().resume();
        routing.vertx()
                .executeBlocking(
                        () -> {
                            try {
                                send(AdminRoutes.answer(exchange), routing.response());
                            } catch (RateLimiterUnavailableException beforeFirstByte) {
                                routing.response().headers().remove("Content-Disposition");
                                send(
                                        AdminRoutes.unavailable(exchange.method),
                                        routing.response().setChunked(false));
                            }
                            return true;
                        },
                        false)
                .onFailure(routing::fail);
    }

    private static void send(Answer answer, HttpServerResponse response) throws IOException {
        response.setStatusCode(answer.status()).setChunked(!answer.headers().containsKey("Content-Length"));
        answer.headers().forEach(response::putHeader);
        answer.body().writeTo(new OutputStream() {
            @Override
            public void write(int one) {
                write(new byte[] {(byte) one}, 0, 1);
            }

            /** It waits for the client, so that a long export is never all in memory. */
            @Override
            public void write(byte[] bytes, int from, int length) {
                response.write(Buffer.buffer().appendBytes(bytes, from, length))
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
            }
        });
        response.end();
    }
}
