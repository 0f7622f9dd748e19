package dev.weir.rest.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.RateLimitExceededException;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.caller.internal.BadCallException;
import dev.weir.http.internal.Rejection;
import dev.weir.runtime.internal.Application;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;

/**
 * Adds the {@code rest} stage to Jakarta REST, and answers Weir's exceptions there as the filter would. It is a
 * service, not a scanned provider, so it is found even by an {@code Application} that lists its classes. An
 * application's own mapper for one of the exceptions wins.
 */
public final class WeirFeature implements Feature {
    private static final int AFTER_THE_APPLICATION = Priorities.USER + 1000;

    public WeirFeature() {}

    @Override
    public boolean configure(FeatureContext context) {
        if (context.getConfiguration().getRuntimeType() != RuntimeType.SERVER || Application.HAS_QUARKUS_EXTENSION) {
            return false;
        }
        context.register(new Refused(), AFTER_THE_APPLICATION)
                .register(new Unavailable(), AFTER_THE_APPLICATION)
                .register(new BadCall(), AFTER_THE_APPLICATION)
                .register(new RestStage(), Integer.MAX_VALUE)
                .register(new RestStage.Exposure(), 1)
                .register(new RestRoutes());
        if (Application.running()
                .map(weir -> weir.engine.policies().stream()
                        .anyMatch(policy -> !policy.definition.urls().isEmpty()))
                .orElse(true)) {
            context.register(new WrappedRefusals.OfClient(), AFTER_THE_APPLICATION);
        }
        if (StreamEnd.IS_NEEDED) {
            context.register(new StreamEnd(), 1);
        }
        if (Application.running()
                .map(weir -> weir.settings.active().hasAnnotations)
                .orElse(true)) {
            context.register(new WrappedRefusals.OfGet(), AFTER_THE_APPLICATION)
                    .register(new WrappedRefusals.OfJoin(), AFTER_THE_APPLICATION);
        }
        return true;
    }

    private static Response pending(Throwable thrown) {
        return RestStage.pending(requireNonNull(Rejection.causing(thrown)));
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
}
