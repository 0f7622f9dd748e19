package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.internal.Request;
import dev.weir.cdi.internal.JakartaEe;
import dev.weir.internal.client.PartnerAnswer;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Limited methods as Quarkus calls them. The caller travels in the request's Vert.x context. */
final class QuarkusFramework extends JakartaEe {
    static final QuarkusFramework INSTANCE = new QuarkusFramework();

    @Override
    public Request currentCaller() {
        return requireNonNullElse(VertxExchange.current(), Request.NONE);
    }

    @Override
    public Executor workers() {
        return Infrastructure.getDefaultWorkerPool();
    }

    @Override
    public Executor here(Executor otherwise) {
        Context context = Vertx.currentContext();
        if (context == null) {
            return otherwise;
        }
        // A method that was called on a worker may block.
        return Context.isOnEventLoopThread()
                ? task -> context.runOnContext(now -> task.run())
                : task -> context.executeBlocking(Executors.callable(task), false);
    }

    @Override
    public int statusOfResult(@Nullable Object result) {
        return result instanceof RestResponse<?> response ? response.getStatus() : super.statusOfResult(result);
    }

    @Override
    public @Nullable Object entityOf(@Nullable Object result) {
        return result instanceof RestResponse<?> response ? response.getEntity() : super.entityOf(result);
    }

    @Override
    public @Nullable PartnerAnswer answerIn(Object outcome) {
        return outcome instanceof RestResponse<?> response
                ? new PartnerAnswer(response.getStatus(), response.getStringHeaders())
                : super.answerIn(outcome);
    }
}
