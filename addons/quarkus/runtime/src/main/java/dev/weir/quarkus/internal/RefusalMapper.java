package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.http.internal.LimitHeaders;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;

/** Answers Weir's exceptions in Quarkus REST as the filter would. An application's own mapper for one of them wins. */
@Singleton
public class RefusalMapper implements ExceptionMapper<RuntimeException> {
    @Override
    public Response toResponse(RuntimeException thrown) {
        Rejection rejection = requireNonNull(Rejection.causing(thrown));
        VertxExchange exchange = VertxExchange.current();
        Reply reply = exchange == null
                ? Reply.standard(rejection, new LimitHeaders(), "", false)
                : exchange.beginRejection(rejection);
        return Response.status(reply.status())
                .type(reply.contentType())
                .entity(reply.body().array())
                .build();
    }
}
