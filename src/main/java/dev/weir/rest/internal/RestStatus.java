package dev.weir.rest.internal;

import dev.weir.internal.client.PartnerAnswer;
import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** What a method's result stands for in HTTP. Works with Jakarta REST absent too. */
public final class RestStatus {
    private static final boolean HAS_REST = Resources.hasClass("jakarta.ws.rs.core.Response");

    private RestStatus() {}

    public static int ofResult(@Nullable Object result) {
        return HAS_REST && result instanceof Response response ? response.getStatus() : 200;
    }

    public static @Nullable Object entityOf(@Nullable Object result) {
        try {
            return HAS_REST && result instanceof Response response ? response.getEntity() : result;
        } catch (IllegalStateException readAlready) {
            return null;
        }
    }

    /** Whether a result still has its work to do while it is being sent. */
    public static boolean isStream(@Nullable Object result) {
        Object entity = entityOf(result);
        return entity instanceof Closeable || (HAS_REST && entity instanceof StreamingOutput);
    }

    public static int ofFailure(Throwable thrown) {
        Throwable cause = Futures.unwrap(thrown);
        return HAS_REST && cause instanceof WebApplicationException answer
                ? answer.getResponse().getStatus()
                : 500;
    }

    /** The answer in a client's response, or in the exception that stands for one. */
    public static @Nullable PartnerAnswer answerIn(Object outcome) {
        Object answer = HAS_REST && unwrapped(outcome) instanceof WebApplicationException thrown
                ? thrown.getResponse()
                : outcome;
        return HAS_REST && answer instanceof Response response
                ? new PartnerAnswer(response.getStatus(), response.getStringHeaders())
                : null;
    }

    /**
     * Inside a server, RESTEasy hides a partner's headers behind a wrapper, so that they are not passed on by mistake.
     */
    private static Object unwrapped(Object thrown) {
        try {
            return thrown.getClass().getName().startsWith("org.jboss.resteasy.client.exception.")
                    ? thrown.getClass().getMethod("unwrap").invoke(thrown)
                    : thrown;
        } catch (ReflectiveOperationException isNoWrapper) {
            return thrown;
        }
    }
}
