package dev.weir.rest.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.http.internal.LimitHeaders;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Responder;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Exchange;
import dev.weir.servlet.internal.ServletExchange;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.io.IOException;
import java.lang.annotation.Annotation;

/**
 * Answers Weir's exceptions in Jakarta REST as the filter would. It is a service, not a scanned provider, so it is
 * found even by an {@code Application} that lists its classes. An application's own mapper for one of them wins.
 */
public final class WeirFeature implements Feature {
    private static final int AFTER_THE_APPLICATION = Priorities.USER + 1000;

    public WeirFeature() {}

    @Override
    public boolean configure(FeatureContext context) {
        if (context.getConfiguration().getRuntimeType() != RuntimeType.SERVER) {
            return false;
        }
        context.register(new Refused(), AFTER_THE_APPLICATION)
                .register(new Unavailable(), AFTER_THE_APPLICATION)
                .register(new BadCall(), AFTER_THE_APPLICATION)
                // The last request filter, and so the first response filter.
                .register(new Bridge(), Integer.MAX_VALUE);
        return true;
    }

    /** A mapper cannot see the request, so it leaves the rejection for {@link Bridge} to write. */
    private static Response pending(Throwable thrown) {
        Rejection rejection = requireNonNull(Rejection.causing(thrown));
        return Response.status(rejection.status())
                .type(Rejection.PROBLEM_JSON)
                .entity(rejection)
                .build();
    }

    public static final class Refused implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public Response toResponse(RateLimitExceededException thrown) {
            return pending(thrown);
        }
    }

    public static final class Unavailable implements ExceptionMapper<RateLimiterUnavailableException> {
        @Override
        public Response toResponse(RateLimiterUnavailableException thrown) {
            return pending(thrown);
        }
    }

    public static final class BadCall implements ExceptionMapper<BadCallException> {
        @Override
        public Response toResponse(BadCallException thrown) {
            return pending(thrown);
        }
    }

    public static final class Bridge implements ContainerRequestFilter, ContainerResponseFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            SecurityContext security = request.getSecurityContext();
            if (security != null && Exchange.CURRENT.get() instanceof ServletExchange exchange) {
                exchange.useRestIdentity(security::getUserPrincipal, security::isUserInRole);
            }
        }

        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) throws IOException {
            if (!(response.getEntity() instanceof Rejection rejection)) {
                return;
            }
            if (!(request.getProperty(ServletExchange.ATTRIBUTE) instanceof ServletExchange exchange)) {
                rejection.writeHeaders(
                        Application.weir().settings.active().settings.http(),
                        new LimitHeaders(),
                        response.getHeaders()::putSingle);
                response.setEntity(rejection.problem());
                return;
            }
            Responder.Reply reply = exchange.beginRejection(rejection);
            response.setStatus(reply.status());
            if (reply.errorPageMessage() != null) {
                response.setEntity(null);
            } else {
                response.setEntity(
                        reply.body().array(),
                        new Annotation[0],
                        MediaType.valueOf(requireNonNullElse(reply.contentType(), MediaType.TEXT_PLAIN)));
            }
        }
    }
}
