package dev.weir.rest.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Stage;
import dev.weir.http.internal.HttpExchange;
import dev.weir.http.internal.LimitHeaders;
import dev.weir.http.internal.Rejection;
import dev.weir.http.internal.Reply;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.support.Futures;
import dev.weir.runtime.internal.Application;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The last request filter and the first response filter: it applies the {@code rest} stage, and writes rejections. Without a servlet
 * container it applies the paths of every stage. */
public final class RestStage implements ContainerRequestFilter, ContainerResponseFilter {
    private static final AtomicBoolean HAS_SAID_IT_IS_OFF = new AtomicBoolean();

    /** The last response filter. The application's CORS filter may have set its own list of exposed headers by now. */
    public static final class Exposure implements ContainerResponseFilter {
        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) {
            if (request.getProperty(HttpExchange.ATTRIBUTE) instanceof HttpExchange exchange
                    && exchange.hasLimitHeaders()) {
                List<Object> exposed = response.getHeaders().get(HttpExchange.EXPOSE);
                if (exposed != null || exchange instanceof RestExchange) {
                    exchange.namesToExpose(requireNonNullElse(exposed, List.of()))
                            .ifPresent(names -> response.getHeaders().add(HttpExchange.EXPOSE, names));
                }
            }
        }
    }

    /** Null if Weir is not running. */
    private static @Nullable HttpExchange exchangeOf(ContainerRequestContext request) {
        if (request.getProperty(HttpExchange.ATTRIBUTE) instanceof HttpExchange known) {
            return known;
        }
        HttpExchange exchange = Application.running()
                .map(weir -> new RestExchange(weir, request))
                .orElse(null);
        request.setProperty(HttpExchange.ATTRIBUTE, exchange);
        return exchange;
    }

    @Override
    public void filter(ContainerRequestContext request) {
        HttpExchange exchange = exchangeOf(request);
        if (exchange == null) {
            if (!HAS_SAID_IT_IS_OFF.getAndSet(true)) {
                LOG.log(
                        Level.WARNING,
                        "Weir: nothing is limited, because neither CDI nor a servlet container has started Weir. Register RateLimitFilter, or add CDI.");
            }
            return;
        }
        RestRequest rest = new RestRequest(request, request.getSecurityContext());
        exchange.enterRest(rest);
        if (exchange instanceof RestExchange alone) {
            alone.bind();
        } else if (!exchange.active.hasPaths(Stage.REST)) {
            return;
        }
        List<Stage> stages = exchange instanceof RestExchange ? List.of(Stage.values()) : List.of(Stage.REST);
        List<String> path = rest.matchedPath();
        List<List<String>> readings =
                List.of(path.subList(Math.min(path.size(), exchange.contextSegments()), path.size()));
        try {
            List<Rule> rules = stages.stream()
                    .flatMap(stage -> exchange.rulesFor(stage, request.getMethod(), readings, List.of()).stream())
                    .toList();
            if (exchange instanceof RestExchange) {
                Futures.join(exchange.shedding.admit());
            }
            CallResult result = Futures.join(exchange.admit(rules, request.getMethod()));
            if (!result.allowed()) {
                request.abortWith(pending(Rejection.of(result)));
            }
        } catch (BadCallException | RateLimiterUnavailableException e) {
            request.abortWith(pending(requireNonNull(Rejection.causing(e))));
        }
    }

    /** Leaves a rejection for the response filter to write, which unlike a mapper can see the request. */
    static Response pending(Rejection rejection) {
        return Response.status(rejection.status())
                .type(Rejection.PROBLEM_JSON)
                .entity(rejection)
                .build();
    }

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) throws IOException {
        HttpExchange exchange = exchangeOf(request);
        if (exchange != null) {
            exchange.leaveRest();
        }
        if (response.getEntity() instanceof Rejection rejection) {
            write(
                    exchange == null
                            ? Reply.standard(rejection, new LimitHeaders(), "", false)
                            : exchange.beginRejection(rejection),
                    response);
        }
        if (exchange instanceof RestExchange alone) {
            alone.responseHeaders.forEach(response.getHeaders()::putSingle);
            alone.response = response;
            alone.unbind();
            if (!StreamEnd.awaits(request, response)) {
                alone.end();
            }
        }
    }

    private static void write(Reply reply, ContainerResponseContext response) {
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
