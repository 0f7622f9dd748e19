package dev.weir.rest.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;

import dev.weir.http.internal.Rejection;
import jakarta.ws.rs.ProcessingException;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Providers;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Finds a refusal inside the exception in which a future has wrapped it. A mapper is chosen by type alone, so these get
 * every such exception, and hand the others to the mapper that would have had them.
 */
public final class WrappedRefusals {
    public static final class OfGet implements ExceptionMapper<ExecutionException> {
        @Context
        @Nullable
        Providers providers;

        @Override
        public Response toResponse(ExecutionException thrown) {
            return map(thrown, Exception.class, requireNonNull(providers));
        }
    }

    public static final class OfJoin implements ExceptionMapper<CompletionException> {
        @Context
        @Nullable
        Providers providers;

        @Override
        public Response toResponse(CompletionException thrown) {
            return map(thrown, RuntimeException.class, requireNonNull(providers));
        }
    }

    /** A Jakarta REST client wraps what its filters throw. */
    public static final class OfClient implements ExceptionMapper<ProcessingException> {
        @Context
        @Nullable
        Providers providers;

        @Override
        public Response toResponse(ProcessingException thrown) {
            return map(thrown, RuntimeException.class, requireNonNull(providers));
        }
    }

    private WrappedRefusals() {}

    private static <T extends Exception> Response map(T thrown, Class<T> parent, Providers providers) {
        Rejection rejection = Rejection.causing(thrown);
        if (rejection != null) {
            return RestStage.pending(rejection);
        }
        ExceptionMapper<T> next = providers.getExceptionMapper(parent);
        if (next != null) {
            return next.toResponse(thrown);
        }
        // As the default mapper of Jakarta REST does.
        LOG.log(Level.ERROR, "A resource failed, and the application has no mapper for its exception", thrown);
        return Response.serverError().build();
    }
}
