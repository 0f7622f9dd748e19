package dev.weir.quarkus.internal;

import dev.weir.config.internal.Stage;
import dev.weir.http.internal.AsyncExchange;
import dev.weir.http.internal.HttpExchange;
import dev.weir.internal.account.CallResult;
import dev.weir.runtime.internal.Weir;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Puts Weir around Quarkus's sign-in: say who is calling, ask the engine, translate the answer. */
@Singleton
public class VertxFilters {
    /** Higher runs first. Quarkus sets its CORS headers at 300, signs in at 200 and authorizes at 100. */
    private static final int BEFORE_SIGN_IN = 250;

    private static final int AFTER_SIGN_IN = 1;

    void addFilters(@Observes Filters filters, QuarkusWeir running) {
        Weir weir = running.weir();
        Config config = ConfigProvider.getConfig();
        String formLogin = config.getOptionalValue("quarkus.http.auth.form.enabled", Boolean.class)
                        .orElse(false)
                ? config.getValue("quarkus.http.auth.form.post-location", String.class)
                : null;
        filters.register(routing -> arrive(weir, routing, formLogin), BEFORE_SIGN_IN);
        filters.register(VertxFilters::reach, AFTER_SIGN_IN);
    }

    void addFailureHandler(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).failureHandler(routing -> {
            if (!VertxAnswers.reject(routing.get(HttpExchange.ATTRIBUTE), routing.failure())) {
                routing.next();
            }
        });
    }

    private static void arrive(Weir weir, RoutingContext routing, @Nullable String formLogin) {
        // A request that is rerouted passes the filters again.
        if (!AsyncExchange.isNeededBy(weir) || routing.get(HttpExchange.ATTRIBUTE) != null) {
            routing.next();
            return;
        }
        VertxExchange exchange = new VertxExchange(weir, routing, formLogin);
        exchange.bind();
        HttpServerResponse response = routing.response();
        routing.addHeadersEndHandler(
                now -> exchange.sendHeaders(response.getStatusCode(), response::putHeader, response.headers()::add));
        endWithResponse(exchange, routing);
        Runnable decide = () -> goOnAfter(exchange.arrive(), exchange, routing::next);
        if (exchange.wantsBody()) {
            VertxBodies.read(exchange, decide);
        } else {
            decide.run();
        }
    }

    /** Vert.x does not always tell a response that its connection was reset, so that is watched too. */
    @SuppressWarnings("FutureReturnValueIgnored") // Adding a listener returns the same future.
    private static void endWithResponse(VertxExchange exchange, RoutingContext routing) {
        HttpServerResponse response = routing.response();
        Runnable end =
                () -> exchange.end(response.headWritten() ? response.getStatusCode() : CallResult.UNKNOWN_STATUS);
        routing.addEndHandler(ended -> end.run());
        if (routing.request().connection() instanceof ConnectionBase connection) {
            ChannelFuture closed = connection.channel().closeFuture();
            ChannelFutureListener listener = unused -> end.run();
            closed.addListener(listener);
            routing.addEndHandler(ended -> closed.removeListener(listener));
        }
    }

    private static void reach(RoutingContext routing) {
        VertxExchange exchange = routing.get(HttpExchange.ATTRIBUTE);
        if (exchange == null) {
            routing.next();
            return;
        }
        Runnable decide = () -> goOnAfter(
                exchange.reach(Stage.FILTER),
                exchange,
                exchange.isOwnRoute() ? () -> VertxAnswers.serve(exchange) : routing::next);
        // Without proactive authentication, nobody is signed in until someone asks.
        Uni<SecurityIdentity> deferred = routing.get(QuarkusHttpUser.DEFERRED_IDENTITY_KEY);
        if (routing.user() == null && deferred != null && exchange.wantsUser()) {
            exchange.after(deferred.subscribeAsCompletionStage(), failure -> {
                if (!routing.response().ended()) {
                    decide.run();
                }
            });
        } else {
            decide.run();
        }
    }

    private static void goOnAfter(CompletableFuture<?> decided, VertxExchange exchange, Runnable next) {
        exchange.after(decided, failure -> {
            if (failure == null) {
                next.run();
            } else if (!(failure instanceof CancellationException)) {
                exchange.routing.fail(failure);
            }
        });
    }
}
