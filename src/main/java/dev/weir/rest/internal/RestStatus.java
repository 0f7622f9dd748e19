package dev.weir.rest.internal;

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
}
