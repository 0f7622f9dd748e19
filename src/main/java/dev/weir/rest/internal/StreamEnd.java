package dev.weir.rest.internal;

import dev.weir.http.internal.HttpExchange;
import dev.weir.internal.support.Resources;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.io.InputStream;

/** Where there is no servlet container to see the end of a response, this ends a call when its stream has been written. */
public final class StreamEnd implements WriterInterceptor {
    static final boolean IS_NEEDED = !Resources.hasClass("jakarta.servlet.Filter");

    /** Whether this will end the call. A HEAD's entity is never written. */
    static boolean awaits(ContainerRequestContext request, ContainerResponseContext response) {
        Object entity = response.getEntity();
        return IS_NEEDED
                && (entity instanceof StreamingOutput || entity instanceof InputStream)
                && !request.getMethod().equals("HEAD");
    }

    @Override
    public void aroundWriteTo(WriterInterceptorContext writing) throws IOException {
        try {
            writing.proceed();
        } finally {
            if (writing.getProperty(HttpExchange.ATTRIBUTE) instanceof RestExchange alone && alone.response != null) {
                alone.end();
            }
        }
    }
}
