package dev.weir.rest.internal;

import dev.weir.internal.client.OutgoingCall;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.core.FeatureContext;
import org.glassfish.jersey.client.spi.PostInvocationInterceptor;

/** Frees the slot of a request that got no answer. Loaded only where Jersey is the client. */
public final class JerseyFailures implements PostInvocationInterceptor {
    static void addTo(FeatureContext context) {
        context.register(new JerseyFailures());
    }

    @Override
    public void afterRequest(ClientRequestContext request, ClientResponseContext response) {}

    @Override
    public void onException(ClientRequestContext request, ExceptionContext failure) {
        if (request.getProperty(ClientStage.CALL) instanceof OutgoingCall call) {
            call.await(call.end());
        }
    }
}
