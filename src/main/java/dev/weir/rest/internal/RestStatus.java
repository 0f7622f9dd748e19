package dev.weir.rest.internal;

import dev.weir.internal.support.Futures;
import dev.weir.internal.support.Resources;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** The HTTP status that a method's result stands for, for {@code refund-on}. Works with Jakarta REST absent too. */
public final class RestStatus {
    private static final boolean HAS_REST = Resources.hasClass("jakarta.ws.rs.core.Response");

    private RestStatus() {}

    public static int ofResult(@Nullable Object result) {
        return HAS_REST && result instanceof Response response ? response.getStatus() : 200;
    }

    public static int ofFailure(Throwable thrown) {
        Throwable cause = Futures.unwrap(thrown);
        return HAS_REST && cause instanceof WebApplicationException answer
                ? answer.getResponse().getStatus()
                : 500;
    }
}
