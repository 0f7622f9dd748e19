package dev.weir.quarkus.internal;

import dev.weir.internal.client.OutgoingCall;
import dev.weir.internal.support.Futures;
import dev.weir.rest.internal.ClientRuntime;
import jakarta.ws.rs.client.ClientRequestContext;
import java.util.concurrent.Executor;
import org.jboss.resteasy.reactive.client.impl.ClientRequestContextImpl;

/** Holds a request of Quarkus's REST client back without a thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure goes to the request.
public final class QuarkusClients implements ClientRuntime {
    public QuarkusClients() {}

    @Override
    public boolean admit(ClientRequestContext request, OutgoingCall call) {
        if (!request.getClass().getName().startsWith("org.jboss.resteasy.reactive.client.")) {
            return false;
        }
        ClientRequestContextImpl own = (ClientRequestContextImpl) request;
        Executor back = QuarkusFramework.INSTANCE.here(QuarkusFramework.INSTANCE.workers());
        own.getRestClientRequestContext().getResult().whenComplete((response, failure) -> call.end());
        own.suspend();
        call.admitAsync()
                .whenCompleteAsync(
                        (admitted, refusal) -> {
                            if (refusal == null) {
                                own.resume();
                            } else {
                                own.resume(Futures.unwrap(refusal));
                            }
                        },
                        back);
        return true;
    }
}
