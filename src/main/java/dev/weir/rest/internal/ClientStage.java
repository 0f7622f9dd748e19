package dev.weir.rest.internal;

import dev.weir.internal.client.OutgoingCall;
import dev.weir.internal.client.PartnerAnswer;
import dev.weir.runtime.internal.Application;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.client.ClientResponseFilter;
import jakarta.ws.rs.core.FeatureContext;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/** The last request filter and the first response filter of a Jakarta REST client. */
public final class ClientStage implements ClientRequestFilter, ClientResponseFilter {
    static final String CALL = OutgoingCall.class.getName();

    private static final List<ClientRuntime> RUNTIMES =
            ServiceLoader.load(ClientRuntime.class, ClientStage.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();

    public static boolean addTo(FeatureContext context) {
        if (context.getConfiguration().getRuntimeType() != RuntimeType.CLIENT) {
            return false;
        }
        context.register(new ClientStage(), Integer.MAX_VALUE);
        if (context.getClass().getName().startsWith("org.glassfish.jersey.")) {
            JerseyFailures.addTo(context);
        }
        return true;
    }

    @Override
    public void filter(ClientRequestContext request) {
        OutgoingCall call = Application.running()
                .map(weir ->
                        OutgoingCall.of(weir.engine, request.getMethod(), request.getUri(), request::getHeaderString))
                .orElse(null);
        if (call == null) {
            return;
        }
        request.setProperty(CALL, call);
        for (ClientRuntime runtime : RUNTIMES) {
            if (runtime.admit(request, call)) {
                return;
            }
        }
        UnseenFailures.endThisThreads();
        call.admit();
        UnseenFailures.watch(request, call);
    }

    @Override
    public void filter(ClientRequestContext request, ClientResponseContext response) {
        // Quarkus runs this filter also for a request that was never answered.
        if (response.getHeaders() != null && request.getProperty(CALL) instanceof OutgoingCall call) {
            request.removeProperty(CALL);
            call.await(CompletableFuture.allOf(
                    call.answered(new PartnerAnswer(response.getStatus(), response.getHeaders())), call.end()));
        }
    }
}
