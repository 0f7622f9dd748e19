package dev.weir.quarkus.internal;

import dev.weir.caller.internal.Call;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.Stage;
import dev.weir.internal.support.Futures;
import dev.weir.rest.internal.RestStatus;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.ToLongFunction;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.mapping.RuntimeResource;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;

/** The last request filter and the last response filter of Quarkus REST. */
@Singleton
public class RestStages implements ContainerRequestFilter, ContainerResponseFilter {
    /** Quarkus makes its filters before the settings of the running application can be read. */
    private final Provider<QuarkusWeir> running;

    RestStages(Provider<QuarkusWeir> running) {
        this.running = running;
    }

    /** Applies the {@code rest} stage. */
    @Override
    public void filter(ContainerRequestContext request) {
        VertxExchange exchange = VertxExchange.current();
        if (exchange == null) {
            return;
        }
        exchange.reachRest(request);
        ResteasyReactiveContainerRequestContext own = (ResteasyReactiveContainerRequestContext) request;
        CompletableFuture<?> decided =
                exchange.reach(Stage.REST).thenCompose(done -> exchange.prepay(costsAhead(own, exchange)));
        if (decided.isDone()) {
            Futures.join(decided);
            return;
        }
        own.suspend();
        exchange.after(decided, failure -> {
            if (failure == null) {
                own.resume();
            } else {
                own.resume(failure);
            }
        });
    }

    /**
     * A method on the event loop cannot wait for the store, and a stream of events has sent its 200 before it is
     * subscribed to.
     */
    private Map<Rule, ToLongFunction<Call>> costsAhead(
            ResteasyReactiveContainerRequestContext request, VertxExchange exchange) {
        RuntimeResource target = exchange.active.hasAnnotations
                ? ((ResteasyReactiveRequestContext) request.getServerRequestContext()).getTarget()
                : null;
        return target == null
                ? Map.of()
                : running.get()
                        .limitsOf(
                                target.getResourceClass(),
                                target.getLazyMethod().getMethod())
                        .filter(method -> method.returns() == Multi.class
                                || !(target.isBlocking()
                                        || method.returns() == Uni.class
                                        || method.returnsStage()
                                        || method.suspends()))
                        .map(method -> method.costsWithoutArguments(exchange.active))
                        .orElse(Map.of());
    }

    /** Holds a response back until its slots are free on every node. A stream's end is seen when it has been sent. */
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        VertxExchange exchange = VertxExchange.current();
        Object entity = response.getEntity();
        if (exchange == null
                || !exchange.endsWithResponse()
                || RestStatus.isStream(entity)
                || entity instanceof File
                || entity instanceof Path
                || entity instanceof Flow.Publisher<?>) {
            return;
        }
        exchange.headersInRest = response.getStringHeaders();
        CompletableFuture<?> settled = exchange.settleAhead(response.getStatus());
        if (!settled.isDone()) {
            ResteasyReactiveContainerRequestContext own = (ResteasyReactiveContainerRequestContext) request;
            own.suspend();
            exchange.after(settled, never -> own.resume());
        }
    }
}
